import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EMPTY_LEDGER } from "../ledger/table.ts";
import type { SuiteTemplate } from "../model/template.ts";
import { firstSession } from "./first-session.ts";
import { guessConfig } from "./guess.ts";

/** Owns the rows of a new suite. */
const FIRST_REF = "docs/gaps.md#not-driven-yet";

const GAPS = `# Gaps

Each row of \`behaviors.tsv\` that is not proven points to an issue, or to a heading here.

## Not driven yet

No check names this row. Write one, run it, then \`verify record\`.
`;

const INTRODUCTION = `# The suite

\`behaviors.tsv\` lists what this product promises, one row each. \`verify run\` says which rows were seen to work.

`;

const FIRST_DRIVE = `## Prove a row

1. Say what the feature is, and which end state proves it, in \`features/<name>.md\`.
2. Write its check in \`verification/<name>.verify.sh\`. It runs in a throwaway home, \`$VERIFY_HOME\`, and the product
   is in \`$VERIFY_ROOT\`. If the product finds its home through a variable, name that in the config's \`home.env\`.
   A claim ends with the ids of the rows it bears on.

   \`\`\`bash
   . "$VERIFY_LIB"
   run "$VERIFY_ROOT/bin/add" "buy milk"
   claim "a note is accepted [rows: add]" printed "added"
   claim "it reaches the log [rows: add]" contains data/log "buy milk"
   \`\`\`

   A command from the config's \`commands\` is on PATH, so \`run add "buy milk"\` is enough for it.
3. Give the feature its own row, run it, and record what it proved.

   \`\`\`bash
   verify check --fix --ref '${FIRST_REF}'
   verify run
   verify record
   \`\`\`

\`verify status\` says what would prove each of the other rows.

## After an edit

\`verify run --reuse\` runs only the features that the edit can have affected, and still gives the whole verdict. If a
check reads a file that git ignores, say so in a comment at its top: \`# uses: .env\`. If it asks a live service, write
\`# reuse: no\` there.
`;

/** A suite with no rows and no features. */
export const emptySuite: SuiteTemplate = {
  folder: "verify",
  ref: FIRST_REF,
  config: guessConfig,
  write: writeEmptySuite,
  notes: (_, suite) => [`Next: \`verify doctor\`, then ${join(suite, "README.md")} shows how to prove a first row.`],
};

function writeEmptySuite(dir: string, checkout: string): void {
  for (const folder of ["features", "verification", "docs"]) mkdirSync(join(dir, folder), { recursive: true });
  writeFileSync(join(dir, "behaviors.tsv"), EMPTY_LEDGER);
  writeFileSync(join(dir, "docs/gaps.md"), GAPS);
  writeFileSync(join(dir, "README.md"), INTRODUCTION + firstSession(checkout, FIRST_REF) + FIRST_DRIVE);
}
