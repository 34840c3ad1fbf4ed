import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Suite } from "../../model/suite.ts";
import type { Source } from "../../model/verdict.ts";
import { bulletsUnder, plainText, readBlocks, slugOf } from "../markdown.ts";
import type { SourceKind } from "./kind.ts";
import { holdExactly, sourceOf } from "./kind.ts";

/** Stands for any one bullet, so such rows are matched by count. */
const ANY_BULLET = "features";

export const readme: SourceKind = {
  name: "readme",
  rank: 1,
  settings: { readme: z.string().check(z.minLength(1)) },
  hold(suite, targets) {
    const { bullets, barren } = readBullets(suite);
    const { withoutRow, gone } = holdExactly(bulletSources(bullets), targets, "matches no bullet of the README");
    for (const [index, target] of targets.entries()) {
      if (target === ANY_BULLET && gone[index])
        gone[index] = withoutRow.shift() ? undefined : "is one more than the README has bullets";
    }
    return { withoutRow, gone, barren };
  },
};

function readBullets({ checkout, config }: Suite): { bullets: string[]; barren?: string } {
  const [file = "", title = "Features"] = (config.sources.readme ?? "README.md").split("#");
  if (!existsSync(join(checkout, file)))
    return { bullets: [], barren: config.sources.readme && `the source ${file} does not exist` };
  const bullets = bulletsUnder(readBlocks(join(checkout, file)), title) ?? [];
  return { bullets, barren: bullets.length === 0 ? `${file} has no bullets under a heading "${title}"` : undefined };
}

function bulletSources(bullets: readonly string[]): Source[] {
  const uses = new Map<string, number>();
  return bullets.map((bullet) => {
    const lead = /^[^\p{L}\p{N}]*?(\*\*|__)(.+?)\1/su.exec(bullet)?.[2];
    const slug = slugOf(plainText(lead ?? bullet)) || "bullet";
    const use = (uses.get(slug) ?? 0) + 1;
    uses.set(slug, use);
    return sourceOf("readme", use > 1 ? `${slug}-${use}` : slug, plainText(bullet) || slug);
  });
}
