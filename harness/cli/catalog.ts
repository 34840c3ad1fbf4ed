export const GROUPS: Record<string, Record<string, string>> = {
  "Drive and score": {
    doctor: "say whether this checkout is worth driving",
    list: "name the features",
    run: "run checks, keep the evidence and print the verdict",
    verdict: "print the fraction for a run",
    status: "say how each row counts, why, and what would prove it",
    clean: "remove what killed runs left, and old evidence on request",
  },
  "Keep the ledger": {
    init: "write a config and a suite for this checkout",
    new: "write a feature file, a check to fill in, and its row",
    check: "find the ledger's holes and the traces' faults",
    record: "flip the rows that a run proved",
    mark: "set a row to any status but proven",
  },
  "Test the proofs": {
    compare: "run today's checks on a base and on the change",
    sabotage: "show that checks fail when their scripts do",
    audit: "check a run's seal, and the ledger against its receipts",
  },
  Report: {
    report: "render a run as HTML, JUnit, TAP, Markdown or JSON",
    merge: "join shards into one run",
  },
  "Find the next action": {
    next: "print the prompt for the next right action",
    prompt: "print a prompt, or list them",
    premise: "check what a plan assumes",
    recon: "have read-only agents map the facts behind a plan",
    handoff: "write a checkpoint for whoever goes on",
    prime: "say where you stand, and what has gone stale",
  },
};

/** Each command's summary, by name. Its code is `commands/<name>.ts`. */
export const COMMANDS: ReadonlyMap<string, string> = new Map(Object.values(GROUPS).flatMap(Object.entries));

export function overview(): string {
  const groups = Object.entries(GROUPS).map(([title, commands]) =>
    [`${title}:`, ...Object.entries(commands).map(([name, summary]) => `  ${name.padEnd(9)} ${summary}`)].join("\n"),
  );
  return [
    "Usage: verify <command> [options]",
    "Shows which of a product's promises were seen to work.",
    ...groups,
    "Every command has --help, and --explain for what it does and what its exit statuses mean.",
  ].join("\n\n");
}
