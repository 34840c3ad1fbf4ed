import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { cleanRefusals, whileLocked } from "./support/clean-refusal.ts";
import { setUpPaintedCrew, uninstall } from "./support/painted-crew.ts";

export default feature({ needs: ["git", "tmux", "bin/fm-spawn.sh"], proves: ["fm-spawn"] }, async (check) => {
  const { path, using, write } = check;
  const crew = setUpPaintedCrew(check);
  await crew.project();
  // It has no brief, so a spawn that passes every test here still starts nothing.
  const id = crew.taskId("task");
  const refuses = cleanRefusals(check, crew.windows);
  const scout =
    (flags: string[], env = {}) =>
    () =>
      using({ env }).bin("fm-spawn.sh", id, "projects/demo", "--scout", ...flags);
  const codex = ["--harness", "codex"];

  await whileLocked(check, "state/.task-set.lock", () =>
    refuses("no task is added while a forced teardown counts the tasks", scout(codex), "task set is locked"),
  );
  await whileLocked(check, `state/.spawn-${id}.lock`, async () => {
    const says = `another spawn is already creating task ${id}`;
    await refuses("a task that is being spawned is not spawned twice", scout(codex), says);
    await refuses("nor is a second mate", () => check.bin("fm-spawn.sh", id, "--secondmate"), says);
  });

  await refuses("a Herdr that is only detected is announced", scout(codex, { HERDR_ENV: "1" }), [
    "auto-detected herdr runtime",
    "no brief",
  ]);
  await refuses("a cmux that is only detected is announced", scout(codex, { CMUX_WORKSPACE_ID: "w1" }), [
    "auto-detected cmux runtime (CMUX_WORKSPACE_ID)",
    "no brief",
  ]);
  write("config/backend", "\n  from-file \r\n");
  const chosen = { FM_BACKEND: "from-variable", HERDR_ENV: "1" };
  await refuses("the configured back end wins over a detected one", scout(codex, { HERDR_ENV: "1" }), "'from-file'");
  await refuses("FM_BACKEND wins over the file", scout(codex, chosen), "unknown backend 'from-variable'");
  await refuses("the flag wins over both", scout(["--backend=codex-app"], chosen), "unknown backend 'codex-app'");
  rmSync(path("config/backend"));
  await refuses(
    "a back end that is not ready is not replaced by tmux",
    scout([...codex, "--backend", "orca"]),
    "'orca status --json' failed",
  );
  for (const backend of ["orca", "cmux"]) {
    await refuses(
      `a second mate is not started on ${backend}`,
      () => check.bin("fm-spawn.sh", id, "--secondmate", "--backend", backend),
      `backend=${backend} does not support --secondmate`,
    );
  }

  await refuses("an unknown program gets no substitute", scout(["--harness", "eliza"]), "unknown harness 'eliza'");
  write("config/crew-harness", "eliza\n");
  await refuses("nor does one that the settings name", scout([]), "harness 'eliza' (from config/crew-harness or");
  write("config/crew-dispatch.json", "{}\n");
  await refuses("where there are dispatch rules, the program must be named", scout([]), "crew-dispatch.json is active");
  await refuses(
    "a second mate is exempt from those rules",
    () => check.bin("fm-spawn.sh", id, "--secondmate"),
    "harness 'eliza' (from config/secondmate-harness",
  );

  crew.answer("cursor-agent", "--list-models", "swift-1 - Swift\n");
  const cursor = (model: string) => scout(["--harness", "cursor", "--model", model]);
  await refuses("a model that Cursor does not list is refused", cursor("swift"), "model 'swift' is not available");
  await refuses("Cursor's default model needs no listing", cursor("default"), "no brief");
  const muse = ["--harness", "muse"];
  await refuses("Muse is not left waiting at a login", scout(muse), "auth.json' is absent or empty");
  await refuses(
    "a key that only the first mate has does not count for Muse",
    scout(muse, { META_API_KEY: "dummy" }),
    "META_API_KEY is set for fm-spawn but cannot be proven present",
  );
  await refuses(
    "Muse cannot run a second mate",
    () => check.bin("fm-spawn.sh", id, "muse", "--secondmate"),
    "cannot run a secondmate",
  );

  for (const [harness, programs, says] of [
    ["pi-signed", ["pi-signed"], "pi-signed executable not found on PATH"],
    ["muse", ["muse"], "muse executable not found on PATH"],
    ["kimi", ["kimi"], "kimi executable not found; searched PATH"],
    ["cursor", ["cursor-agent", "agent"], "no verified cursor executable found"],
  ] as const) {
    if (await uninstall(check, ...programs)) {
      await refuses(`a missing ${harness} is noticed before a window opens`, scout(["--harness", harness]), says);
    }
  }
});
