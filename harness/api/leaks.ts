const timers = new Set<NodeJS.Timeout>();

// An unreferenced timer would outlive its check and fire in the next one, so every timer is noted.
for (const name of ["setTimeout", "setInterval"] as const) {
  globalThis[name] = new Proxy(globalThis[name], {
    apply(start, self, args) {
      const timer: NodeJS.Timeout = Reflect.apply(start, self, args);
      timers.add(timer);
      return timer;
    },
  }) as typeof setTimeout;
}

/** Call it before a check. What it returns ends the check's timers, and tells whether it changed the process for the next. */
export function watchForLeaks(): () => boolean {
  const before = traces();
  return () => {
    timers.forEach(clearTimeout);
    timers.clear();
    const after = traces();
    return after.length !== before.length || after.some((trace, index) => !Object.is(trace, before[index]));
  };
}

// Globals that Node has not yet loaded are getters, and reading them would load them.
function traces(): unknown[] {
  const globals = Object.keys(globalThis).map(
    (name) => Object.getOwnPropertyDescriptor(globalThis, name)?.value ?? name,
  );
  return [
    ...globals,
    Date,
    process.umask(),
    process.listenerCount("uncaughtException"),
    process.listenerCount("unhandledRejection"),
  ];
}
