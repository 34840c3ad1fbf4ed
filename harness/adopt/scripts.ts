import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { escapePath } from "tinyglobby";
import { withDefaults } from "../suite/config.ts";
import { findScripts } from "../suite/entry-points.ts";
import type { Product } from "./product.ts";

/** Scripts at the root that build or install a product, and are none of it. */
const CHORE =
  /^(?:[A-Z_-]+$|(?:configure|config|autogen|bootstrap|build|compile|install|uninstall|setup|release|publish|deploy|lint|format|run[_-]?tests?|tests?|ci|gradlew|mvnw|make|depcomp|missing|ltmain|entrypoint|docker)(?:$|[._-]))|\.(?:bats|t|PL)$/;

export interface Scripts {
  /** For `sources.bin`. */
  globs: string[];
  paths: string[];
}

/** The executable files that are entry points. `taken` are those that a command starts, and the maintainers' tools. */
export function guessScripts(product: Product, taken: readonly string[], hasCommands: boolean): Scripts {
  const inFolders = (folder: string): string[] => {
    const config = withDefaults({ sources: { bin: [`${folder}/**`] } });
    return [...findScripts({ checkout: product.root, config }).values()];
  };
  const folders = new Map(["bin", "libexec"].map((folder) => [folder, inFolders(folder)]));
  const own = [...folders.values()].flat();
  const project = basename(product.root).toLowerCase();
  const atRoot = product
    .matching(/^[^/.][^/]*$/)
    .filter((file) => !CHORE.test(file) && product.isExecutable(file) && product.interpreter(file))
    // Beside other entry points, a script at the root is more likely a maintainer's tool.
    .filter((file) => (own.length === 0 && !hasCommands) || file.toLowerCase().replace(/\.\w+$/, "") === project);

  // A link and its target are one program, which keeps the name that users call.
  const real = (path: string): string => realpathSync(join(product.root, path));
  const seen = new Set(taken.filter((path) => product.has(path)).map(real));
  const paths = [...own, ...atRoot].filter((path) => !seen.has(real(path)) && seen.add(real(path)));
  const kept = new Set(paths);
  const globs = [...folders].flatMap(([folder, all]) => {
    const left = all.filter((path) => !kept.has(path));
    return left.length === all.length ? [] : [`${folder}/**`, ...left.map((path) => `!${escapePath(path)}`)];
  });
  return { paths, globs: [...globs, ...atRoot.filter((path) => kept.has(path)).map((path) => escapePath(path))] };
}
