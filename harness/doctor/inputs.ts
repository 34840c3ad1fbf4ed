import type { Finding } from "../model/finding.ts";
import type { Suite } from "../model/suite.ts";
import { filesMatching } from "../usage/changed-files.ts";

/** A mistyped glob would let a result last through every change to the file that was meant. */
export function usesFindings(suite: Suite): Finding[] {
  return suite.features.flatMap(({ name, uses = [] }) => {
    const matching = uses.filter((glob) => glob.startsWith("!") || filesMatching(suite, [glob]).size > 0);
    // Two words on a line are read both as two globs and as one name.
    const isOtherReading = (glob: string): boolean =>
      matching.some((one) => one.split(" ").includes(glob)) ||
      glob.split(" ").some((word) => word !== glob && uses.includes(word));
    return uses
      .filter((glob) => !matching.includes(glob) && !isOtherReading(glob))
      .map((glob): Finding => ({ level: "warn", text: `${name} uses ${glob}, which matches nothing in the checkout` }));
  });
}
