import type { Feature, Suite } from "../model/suite.ts";

/** `--changed`: those of `features` that a change can affect, and lines that say why. When in doubt, all of them. */
export async function affectedByChange(
  _suite: Suite,
  features: readonly Feature[],
  _ref: string | undefined,
): Promise<{ features: Feature[]; notes: string[] }> {
  return { features: [...features], notes: [] };
}
