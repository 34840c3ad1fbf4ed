// The README of a new suite. It is all that a user has to read.
import { plural } from "../model/words.ts";

export interface GuideFacts {
  ref: string;
  /** The part that leads to a first session, or nothing. */
  session: string;
  testFeatures: number;
  /** The programs and files that those features need. */
  needs: string[];
  hasBuild: boolean;
}

export function guideFor(facts: GuideFacts): string {
  const tests = facts.testFeatures > 0 ? ownTests(facts) : "";
  return INTRODUCTION + facts.session + tests + FIRST_DRIVE + SUGGESTIONS + rowsPart(facts.ref) + TROUBLE;
}

const INTRODUCTION = `# The suite

\`behaviors.tsv\` lists what this product promises, one row each. \`verify run\` says which rows were seen to work.
A feature is a page in \`features/\` with one check, and a check's claims name the rows that they bear on, by their ids.
Type the commands below at the root of the product, where \`verify.config.json\` is.

`;

function ownTests({ testFeatures, needs, hasBuild }: GuideFacts): string {
  return `## Count the tests that you have

\`init\` wrote ${plural(testFeatures, "feature")}, one for each test file. They need ${needs.map((need) => `\`${need}\``).join(", ")}, and the
product's own dependencies, installed as for any run of its tests.${hasBuild ? " `verify run` first runs the config's `build`." : ""}

\`\`\`sh
verify run       # runs each test file in a copy of the checkout
verify record    # makes proven the rows that a passing feature earned
verify status    # says what would prove each other row
\`\`\`

A check names a row on its \`# proves:\` line only where the test file has the row's name. Read those lines, and add
the other rows that a file really tests. One failing test fails its own feature and no other, and \`record\` takes the rest.
Then commit this folder and \`verify.config.json\`.

`;
}

const FIRST_DRIVE = `## Prove a row

Say that \`behaviors.tsv\` has a row with the id \`add\`, for a script \`bin/add\`. Put an id and a command of your own in their place.

1. \`verify new add --rows add\` writes the feature \`add\` for that row, with a check that fails until you fill it in.
   With \`--kind ts\` the check is TypeScript, and with \`--kind md\` it is the \`console\` blocks of the feature's page.
2. Fill in \`features/add.md\` and \`verification/add.verify.sh\`. The check runs in a throwaway home, \`$VERIFY_HOME\`, and the
   product is in \`$VERIFY_ROOT\`. A claim ends with the ids of the rows it bears on.

   \`\`\`bash
   . "$VERIFY_LIB"
   run "$VERIFY_ROOT/bin/add" "buy milk"
   claim "a note is accepted [rows: add]" printed "added"
   claim "it reaches the log [rows: add]" contains data/log "buy milk"
   \`\`\`

   A command from the config's \`commands\` is on PATH, so \`run add "buy milk"\` is enough for it. To count a test file, write
   \`cd "$VERIFY_ROOT"\` and then \`tests --rows "add" COMMAND\`, where the command prints TAP; for JUnit XML add \`--junit FILE\`.
3. Run it, and record what it proved.

   \`\`\`bash
   verify run add
   verify record
   \`\`\`

`;

const SUGGESTIONS = `## Accept a suggested row

After a run, \`verify status\` lists the rows that a check was seen to use and does not name:

    # t1000-addlist was seen to use, and does not name: add list

A set-up call proves no promise, so read the check or its tests. If they do test such a row, add its id to the \`# proves:\`
line at the top of \`verification/<feature>.verify.sh\`, as in \`# proves: add list\`. That line holds for every claim that
names no rows of its own. Then type \`verify run --reuse\` and \`verify record\`.

`;

function rowsPart(ref: string): string {
  return `## Add rows

The config says where the rows come from. After you change it, or the product gains a command,
\`verify check --fix --ref '${ref}'\` adds the rows that are missing.

| a row for each | in \`verify.config.json\` |
|---|---|
| executable script | \`"sources": { "bin": ["bin/**", "tool.sh"] }\` |
| other program | \`"commands": { "tool": ["node", "dist/cli.js"] }\` |
| subcommand that \`tool --help\` lists | \`"sources": { "subcommands": ["tool"] }\` |
| heading below a heading | \`"sources": { "headings": ["USAGE.md#Actions"] }\` |
| bullet below a heading | \`"sources": { "readme": "README.md#Features" }\` |
| file | \`"sources": { "files": ["rules/*.md"] }\` |

`;
}

const TROUBLE = `## When a check fails, or is skipped

\`verify run NAME --verbose\` shows each command and its output. \`verify doctor\` looks at the suite and the machine.

| you see | do |
|---|---|
| a skip that says \`needs\` | Install that program. A skip proves nothing. |
| a test that passes by itself fails here | A check has a throwaway \`HOME\` and few of your variables. Name the others in the config's \`env.pass\`, or set them in \`env.set\`, where \`\${VERIFY_CALLER_HOME}\` is your real home. |
| \`Read-only file system\`, or no network | The config's \`confine\` forbids it. Allow it with \`"confine": { "write": ["tmp"], "network": true }\`. |
| the product writes in the wrong place | If it finds its home through a variable, name that in the config's \`home.env\`. |
| a real defect | \`verify mark ROW broken --ref '#12'\` says which issue owns it. |

## After an edit

\`verify run --reuse\` runs only the features that the edit can have affected, and still gives the whole verdict. If a
check reads a file that git ignores, say so in a comment at its top: \`# uses: .env\`. If it asks a live service, write
\`# reuse: no\` there.
`;
