import { existsSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import { globSync } from "tinyglobby";
import { copyTree } from "../model/copy-tree.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import type { SuiteTemplate } from "../model/template.ts";
import { firstmate } from "./profile.ts";

/** firstmate's own test selection stops at a changed path that it does not know, unless that is under `docs/`. */
export const FIRSTMATE_SUITE_DIR = "docs/verify";

const SUITE_FILES = ["behaviors.tsv", "features", "verification", "traces", "gaps.md"];
const INVENTORY = "docs/documentation-audiences.json";

/** A copy of the bundled suite, for a firstmate team to own. */
export const bundledSuite: SuiteTemplate = {
  folder: FIRSTMATE_SUITE_DIR,
  ref: "gaps.md#needs-a-session",
  config: () => ({ profile: firstmate.name }),
  write(dir) {
    for (const name of SUITE_FILES) copyTree(join(PACKAGE_ROOT, name), join(dir, name), { links: "follow" });
  },
  notes: (checkout, suite) => [...adoptionNotes(checkout, suite), "Next: `verify run --allow-broken`."],
};

/** What firstmate's own tests will ask for once the suite is committed. */
function adoptionNotes(checkout: string, suite: string): string[] {
  if (!existsSync(join(checkout, INVENTORY))) return [];
  const pages = globSync("**/*.md", { cwd: join(checkout, suite) }).length;
  const entries = `[inputs | { path: ., audience: "maintainer-verification" }]`;
  return [
    `firstmate's tests reject a tracked page that ${INVENTORY} does not list. This adds the suite's ${pages}:`,
    `  find ${quote(suite)} -name '*.md' | sort | jq -Rn --slurpfile old ${INVENTORY} '$old[0] | .surfaces += ${entries}' >inventory.new && mv inventory.new ${INVENTORY}`,
    "bin/fm-test-run.sh --changed stops at a changed path outside docs/ that it cannot map, so give verify.config.json a mapping there.",
  ];
}
