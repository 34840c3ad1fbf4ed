import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

const LARGEST_SCRIPT_BYTES = 1024 * 1024;
const MOST_FILES_IN_FOLDER = 300;

/** The `<NAME>_HOME` that the code mentions most, among those whose name starts like the product's or one of its commands. */
export function homeVariable(checkout: string, entryFiles: string[], names: string[]): string | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const folders = new Set([...entryFiles.filter((file) => file.includes("/")).map(dirname), "lib", "src"]);
  const mentions = new Map<string, number>();
  for (const folder of [...folders].map((name) => join(checkout, name)).filter((path) => existsSync(`${path}/`))) {
    for (const file of readdirSync(folder)
      .slice(0, MOST_FILES_IN_FOLDER)
      .map((name) => join(folder, name))) {
      const stat = statSync(file, { throwIfNoEntry: false });
      if (!stat?.isFile() || stat.size > LARGEST_SCRIPT_BYTES) continue;
      for (const [variable, stem = ""] of readFileSync(file, "latin1").matchAll(/\b([A-Z][A-Z0-9_]{0,40})_HOME\b/g)) {
        if (names.some((name) => bare(name).startsWith(bare(stem))))
          mentions.set(variable, (mentions.get(variable) ?? 0) + 1);
      }
    }
  }
  return [...mentions].sort(([, a], [, b]) => b - a)[0]?.[0];
}
