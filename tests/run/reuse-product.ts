// A small product for the tests of reuse, and ways to ask what a run took over.
import { appendFileSync, chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { row, suiteOf } from "../support/verify.ts";

export const script = (lines) => `#!/usr/bin/env bash\n${lines}\n`;

/** A shell check with one claim, which holds when the command succeeds. */
export const holds = (command, rows = "") => {
  const claim = `it works${rows && ` [rows: ${rows}]`}`;
  return `if ${command}; then echo "ok - ${claim}"; else echo "not ok - ${claim}"; fi`;
};

export const outcomesOf = (run) =>
  Object.fromEntries(run.result().features.map(({ name, outcome }) => [name, outcome]));

/** The features that were not taken over. */
export const ranIn = (run) => run.result().features.flatMap(({ name, reused }) => (reused ? [] : name));

/** Why each feature ran, as the run said it. */
export const reasonsIn = (run) =>
  Object.fromEntries([...run.stdout.matchAll(/^# (\S+) runs: (.*)$/gm)].map(([, name, why]) => [name, why]));

/** The feature `a`, in shell, runs bin/a, which sources lib/a.sh. The feature `b`, in shell too, runs bin/b. */
export function productOf(t, checks = {}, { rows = [], config = {}, files = {} }: any = {}) {
  const product = suiteOf(
    t,
    { "a.sh": holds('"$VERIFY_ROOT/bin/a"', "a"), "b.sh": holds('"$VERIFY_ROOT/bin/b"', "b"), ...checks },
    {
      rows: [row("a", "unproven", "#1", "bin:a"), row("b", "unproven", "#1", "bin:b"), ...rows],
      config,
      files: {
        "bin/a": script('. "$(dirname "$0")/../lib/a.sh"'),
        "bin/b": script("true"),
        "lib/a.sh": "true\n",
        ...files,
      },
    },
  );
  const path = (file) => join(product.dir, file);
  const reuse = (...args) => product.verify("run", "--reuse", ...args);
  return {
    ...product,
    path,
    reuse,
    reasons: async (...args) => reasonsIn(await reuse(...args)),
    append: (file, text = "# changed\n") => appendFileSync(path(file), text),
    chmod: (file, mode) => chmodSync(path(file), mode),
    remove: (file) => rmSync(path(file), { recursive: true }),
  };
}
