import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Source } from "../../model/verdict.ts";
import { bulletsUnder, readBlocks, slugOf } from "../markdown.ts";
import type { SourceKind } from "./kind.ts";
import { FILE_OR_OFF, holdExactly, sourceOf, turnOff } from "./kind.ts";
import { bulletFeature, featuresIn, type ReadmeFeature } from "./readme-features.ts";

/** Stands for any one feature, so such rows are matched by count. */
const ANY_BULLET = "features";

export const readme: SourceKind = {
  name: "readme",
  rank: 1,
  settings: { readme: FILE_OR_OFF },
  hold({ checkout, config }, targets) {
    const setting = config.sources.readme;
    if (setting === false && targets.length === 0) return { withoutRow: [], gone: [] };
    const [file = "", title] = (setting || "README.md").split("#");
    const exists = existsSync(join(checkout, file));
    const blocks = exists ? readBlocks(join(checkout, file)) : [];
    // Bullets under the plain heading come first, so that other forms never change their slugs.
    const bullets = (bulletsUnder(blocks, title ?? "Features") ?? []).map(bulletFeature);
    const known = new Set(bullets.map(({ sentence }) => sentence));
    const others = featuresIn(blocks, title).filter(({ sentence }) => !known.has(sentence));
    const sources = sourcesOf([...bullets, ...others]);
    const { withoutRow, gone } = holdExactly(sources, targets, "matches no bullet of the README");
    for (const [index, target] of targets.entries()) {
      if (target === ANY_BULLET && gone[index])
        gone[index] = withoutRow.shift() ? undefined : "is one more than the README has bullets";
    }

    const whyNone = exists
      ? `${file} has no bullets under a heading "${title ?? "Features"}", and no table or sub-headings`
      : `the source ${file} does not exist`;
    const doubtOf = (target: string): string | undefined => {
      if (sources.length === 0) return whyNone;
      return target === ANY_BULLET ? "such rows are matched by count, so the one to go is not known" : undefined;
    };
    if (setting === false) return { withoutRow: [], gone, doubtOf };
    const ofBullets = new Set(sources.slice(0, bullets.length));
    const isBarren = sources.length === 0 && (exists || setting !== undefined);
    return {
      withoutRow: withoutRow.filter((source) => ofBullets.has(source)),
      gone,
      lenient: { withoutRow: withoutRow.filter((source) => !ofBullets.has(source)), gone: [] },
      barren: isBarren ? `${whyNone}; ${turnOff("readme", "false")}` : undefined,
      doubtOf,
    };
  },
};

function sourcesOf(features: readonly ReadmeFeature[]): Source[] {
  const uses = new Map<string, number>();
  return features.map(({ name, sentence }) => {
    const slug = slugOf(name) || "bullet";
    const use = (uses.get(slug) ?? 0) + 1;
    uses.set(slug, use);
    return sourceOf("readme", use > 1 ? `${slug}-${use}` : slug, sentence || slug);
  });
}
