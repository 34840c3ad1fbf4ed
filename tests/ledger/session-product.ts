// A small product with a session, whose agent is a shell script at a prompt.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HEADER, row, workspace } from "../support/verify.ts";

const BASH = "#!/usr/bin/env bash\n";
export const REAL = { env: { VERIFY_REAL_SESSION: "1" } };
export const TRACE = {
  feature: "talk",
  proves: { save: 1, constructor: 2 },
  steps: [
    { say: "milk", until: "file.contains:notes:milk", budgetSec: 30 },
    { say: "eggs", until: "file.contains:notes:eggs", budgetSec: 30 },
  ],
};

/** Committed, and pushed to an origin beside it. */
export function sessionProduct(t, files = {}) {
  const product = workspace(t, {
    "verify.config.json": {
      suite: "verify",
      proof: "session",
      ignore: ["docs/**"],
      agent: { command: ["tools/agent"], ready: "^> $" },
    },
    "tools/agent": `${BASH}while read -rp '> ' line; do [ -n "\${DEAF-}" ] || "$VERIFY_ROOT/bin/save" "$line"; done\n`,
    "bin/save": `${BASH}. "$(dirname "$0")/../lib/notes.sh"\nfor part in "$(dirname "$0")"/../parts/*.sh; do . "$part"; done\necho "$1" >>"$notes"\n`,
    "bin/idle": `${BASH}. "$(dirname "$0")/../lib/other.sh"\n`,
    "lib/notes.sh": "notes=$VERIFY_HOME/notes\n",
    "lib/other.sh": "true\n",
    "parts/first.sh": "true\n",
    "INSTRUCTIONS.md": "Save what you are told.\n",
    "docs/manual.md": "A manual.\n",
    "verify/behaviors.tsv": [
      HEADER,
      row("save", "broken", "#7", "bin:save"),
      row("idle", "unproven", "#1", "bin:idle"),
      row("constructor"),
      row("feature-talk", "unproven", "#1", "feature:talk"),
      row("feature-other", "unproven", "#1", "feature:other"),
    ].join(""),
    "verify/features/talk.md": "# talk\n",
    "verify/features/other.md": "# other\n",
    "verify/traces/talk.json": TRACE,
    "verify/verification/other.verify.sh": 'echo "ok - it runs"\n',
    ...files,
  });
  product.commit("Start");
  product.git("clone", "--quiet", "--bare", ".", "../origin.git");
  product.git("remote", "add", "--fetch", "origin", "../origin.git");
  return {
    ...product,
    talk: (...more) => product.verifyWith(REAL, "run", "talk", ...more),
    ledger: () => product.read("verify/behaviors.tsv"),
    lock: () => product.read("verify/behaviors.lock"),
    append: (path, text = "# changed\n") => product.write({ [path]: product.read(path) + text }),
    variant: (evidence, change) => variantOf(product.base, evidence, change),
  };
}

/** A copy of a run with another result and a fresh seal. */
export function variantOf(parent, evidence, change) {
  const dir = mkdtempSync(join(parent, "variant-"));
  cpSync(evidence, dir, { recursive: true });
  const result = JSON.parse(readFileSync(join(dir, "result.json"), "utf8"));
  change(result.features[0], result);
  writeFileSync(join(dir, "result.json"), JSON.stringify(result));
  execFileSync("sh", ["-c", 'sums=$(cut -c67- SHA256SUMS | xargs sha256sum) && echo "$sums" >SHA256SUMS'], {
    cwd: dir,
  });
  return dir;
}
