// The promises that a product makes in its pages, and in folders with one file to a promise.
import { join } from "node:path";
import { readBlocks, slugOf } from "../suite/markdown.ts";
import { outlineOf, partsBelow } from "../suite/outline.ts";
import { featuresIn } from "../suite/sources/readme-features.ts";
import type { Product } from "./product.ts";

const COMMAND_PAGES = /^(?:docs?\/)?(?:readme|usage|commands|cli|manual)\.md$/i;
const COMMAND_HEADING = /^(?:(?:available|cli|all)-)?(?:actions|(?:sub-?)?commands|(?:sub-?)?commands?-reference)$/;
/** Each file in such a folder is something that a user can name. */
const PROMISE_FILE =
  /^((?:docs\/|lib\/|src\/)?(?:rules|recipes|plugins|themes|prompts))\/(?!readme\.|index\.|mod\.|_)[^/]+(\.\w+)$/i;
const FEWEST = 2;

/** For `sources.readme`: the heading of the README that lists features, if it has one. */
export function featureList(product: Product): string | undefined {
  const [file] = product.matching(/^readme\.(?:md|markdown|mkd)$/i).filter((path) => product.has(path));
  if (file === undefined) return undefined;
  const blocks = readBlocks(join(product.root, file));
  const titles = outlineOf(blocks)
    .map(({ title }) => title)
    .filter((title) => /(?:^|-)(?:features|feature-highlights|highlights)$/.test(slugOf(title)))
    .filter((title) => !/planned|upcoming|future|missing|unsupported|optional|cargo/i.test(title))
    .sort((a, b) => a.length - b.length);
  // "Features" also stands for the other usual names of that heading.
  const title = [...titles, "Features"].find((one) => featuresIn(blocks, one).length > 0);
  return title && `${file}#${title}`;
}

/** For `sources.headings`: the sections with a heading for each command, unless those commands have rows already. */
export function commandSections(product: Product, known: ReadonlySet<string>): string[] {
  const seen = new Set(known);
  return product
    .matching(COMMAND_PAGES)
    .filter((file) => product.text(file) !== "")
    .flatMap((file) => {
      const outline = outlineOf(readBlocks(join(product.root, file)));
      return outline.flatMap((part) => {
        if (!COMMAND_HEADING.test(slugOf(part.title))) return [];
        const below = partsBelow(outline, part).filter(({ depth }) => depth === part.depth + 1);
        const words = below.map(({ title }) => title.split(" ", 2));
        // A heading is `add`, or `tool add`, whose script may be `tool-add`.
        const isNew = ([first = "", second = ""]: string[]): boolean =>
          ![seen.has(first) && second ? second : first, `${first}-${second}`].some((name) => seen.has(name));
        if (below.length < FEWEST || words.filter(isNew).length * 2 <= below.length) return [];
        for (const [first = "", second] of words) seen.add(known.has(first) ? `${first}-${second}` : first);
        return `${file}#${part.title}`;
      });
    });
}

/** For `sources.files`. */
export function promiseFiles(product: Product): string[] {
  const groups = new Map<string, number>();
  for (const file of product.files) {
    const [, folder, ending] = PROMISE_FILE.exec(file) ?? [];
    if (folder) groups.set(`${folder}/*${ending}`, (groups.get(`${folder}/*${ending}`) ?? 0) + 1);
  }
  // Rules that have both code and a page are each one promise, which the page words.
  const globs = [...groups].filter(([, count]) => count >= FEWEST).map(([glob]) => glob);
  const byName = new Map<string | undefined, string>();
  for (const glob of globs) {
    const name = glob.split("/").at(-2);
    if (!byName.has(name) || glob.endsWith(".md")) byName.set(name, glob);
  }
  return [...byName.values()].flatMap((glob) => {
    const folder = glob.slice(0, glob.lastIndexOf("/") + 1);
    const others = product.files.filter(
      (file) =>
        file.startsWith(folder) &&
        file.endsWith(glob.slice(folder.length + 1)) &&
        !file.includes("/", folder.length) &&
        !PROMISE_FILE.test(file),
    );
    return [glob, ...others.map((file) => `!${file}`)];
  });
}
