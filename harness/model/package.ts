import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The root of this package, from the source and from the bundle alike. */
export const PACKAGE_ROOT: string = rootAbove(dirname(fileURLToPath(import.meta.url)));

/** Does for a check what bash cannot. */
export const ASSISTANT: string = join(PACKAGE_ROOT, "dist/assist.js");

export function packageVersion(): string {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")).version;
}

/** The version, and the hash that the build took of the source, since a clone changes under one version. */
export function ownVersion(): string {
  return `${packageVersion()} ${readFileSync(join(PACKAGE_ROOT, "dist/build.txt"), "utf8").trim()}`;
}

function rootAbove(dir: string): string {
  return existsSync(join(dir, "package.json")) || dirname(dir) === dir ? dir : rootAbove(dirname(dir));
}
