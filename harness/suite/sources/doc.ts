import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SourceKind } from "./kind.ts";

export const doc: SourceKind = {
  name: "doc",
  rank: 5,
  hold({ checkout }, targets) {
    const paths = targets.map((target) => target.replace(/#.*/s, ""));
    const existing = new Set([...new Set(paths)].filter((path) => path !== "" && existsSync(join(checkout, path))));
    return {
      withoutRow: [],
      gone: paths.map((path) => (existing.has(path) ? undefined : "names a file that does not exist")),
    };
  },
};
