import { join } from "node:path";
import type { Suite } from "../model/suite.ts";

export const BLANK_KINDS = ["shell", "ts", "md", "trace"] as const;
export type BlankKind = (typeof BLANK_KINDS)[number];

const CLAIM = "TODO: say what holds";
const [PRINTED, EXPECTED] = ["TODO: run the product here", "TODO: what it prints"];

/** The text of a new feature's files, by path. Each check is well-formed, and fails until it is filled in. */
export function blankFiles(suite: Suite, name: string, kind: BlankKind, rows: readonly string[]): Map<string, string> {
  const tag = rows.length > 0 ? ` [rows: ${rows.join(" ")}]` : "";
  const page = join(suite.featuresDir, `${name}.md`);
  const description = `# ${name}\n\nTODO: say what a user wants, and which end state proves it.\n`;
  const withCheck = (file: string, text: string): Map<string, string> =>
    new Map().set(page, description).set(file, text);
  switch (kind) {
    case "md":
      return new Map().set(
        page,
        `${description}\n## ${CLAIM}${tag}\n\n\`\`\`console\n$ echo "${PRINTED}"\n${EXPECTED}\n\`\`\`\n`,
      );
    case "shell":
      return withCheck(
        join(suite.checksDir, `${name}.verify.sh`),
        `. "$VERIFY_LIB"\n\nrun echo "${PRINTED}"\nclaim "${(CLAIM + tag).replace(/["$`\\]/g, "\\$&")}" printed "${EXPECTED}"\n`,
      );
    case "ts":
      return withCheck(
        join(suite.checksDir, `${name}.verify.ts`),
        `import { feature } from "verify-ledger";

export default feature({}, async ({ run, claim }) => {
  await claim("${CLAIM}", ${JSON.stringify(rows)}).succeeded(run("echo", "${PRINTED}"), "${EXPECTED}");
});
`,
      );
    case "trace": {
      const step = {
        claim: CLAIM,
        say: "TODO: what the user says",
        until: "file.exists:TODO/what-the-agent-leaves",
        budgetSec: 60,
      };
      const trace = { feature: name, proves: Object.fromEntries(rows.map((id) => [id, 1])), steps: [step] };
      return withCheck(join(suite.tracesDir, `${name}.json`), `${JSON.stringify(trace, null, 2)}\n`);
    }
  }
}
