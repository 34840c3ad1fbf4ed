import { existsSync } from "node:fs";
import type { SourceKind } from "./kind.ts";
import { holdExactly, sourceOf } from "./kind.ts";

export const featureFiles: SourceKind = {
  name: "feature",
  rank: 4,
  hold({ described, featuresDir }, targets) {
    const sources = described.map((name) =>
      sourceOf("feature", name, `The feature ${name} works as its file describes.`),
    );
    const doubtOf = (): string | undefined => (existsSync(featuresDir) ? undefined : `there is no ${featuresDir}`);
    return { ...holdExactly(sources, targets, "has no feature file"), doubtOf };
  },
};
