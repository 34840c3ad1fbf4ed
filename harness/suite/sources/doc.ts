import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { unescape as decodeUrl } from "node:querystring";
import type { Token } from "marked";
import * as z from "zod/mini";
import { once } from "../../model/once.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import type { Source } from "../../model/verdict.ts";
import { isMarkdown, readBlocks, slugOf } from "../markdown.ts";
import { firstParagraph, outlineOf, type Part, partNamed, partsBelow } from "../outline.ts";
import type { SourceKind } from "./kind.ts";
import { idFrom, isAbsent, sentenceOf, turnOff } from "./kind.ts";

type Page = { outline: Part[]; hasAnchor(anchor: string): boolean } | { fault: string };

const STATED_ANCHOR = /\s(?:id|name)=["']?([^"'\s>]+)|\{#([^\s{}]+)\}/g;
const LINE_ANCHOR = /^l\d+(-l\d+)?$/;

export const doc: SourceKind = {
  name: "doc",
  rank: 5,
  settings: {
    headings: z.array(
      z.string().check(z.regex(/^[^#]+#./, { error: 'a file and a heading, as in "USAGE.md#Actions"' })),
    ),
  },
  hold({ checkout, config }, targets) {
    const pageAt = once((path) => readPage(join(checkout, path)));
    const exists = once((path) => path !== "" && existsSync(join(checkout, path)));
    const places = targets.map(placeOf);
    const named = new Set(places.map(({ path, anchor }) => `doc:${path}#${anchor}`));
    const withoutRow = new Map<string, Source>();
    const unread: Source[] = [];
    for (const setting of new Set(config.sources.headings)) {
      const { path } = placeOf(setting);
      const found = headingsUnder(pageAt(path), setting.slice(setting.indexOf("#") + 1));
      if (typeof found === "string") {
        const behavior = `the headings under ${setting} are not known: ${found}; ${turnOff("headings", "[]")}`;
        unread.push({ source: `doc:${setting}/*`, id: idFrom(`${setting}-headings`), behavior });
      } else for (const source of found.map((part) => sourceAt(path, part))) withoutRow.set(source.source, source);
    }

    const warnings: string[] = [];
    const whyNoAnchor = ({ path, anchor }: (typeof places)[number]): string | undefined => {
      if (anchor === "" || LINE_ANCHOR.test(anchor) || !isMarkdown(path) || !exists(path)) return undefined;
      const page = pageAt(path);
      if ("fault" in page) warnings.push(`the headings that rows name were not looked for: ${page.fault}`);
      return "fault" in page || page.hasAnchor(anchor) ? undefined : `names no heading of ${path}`;
    };
    return {
      withoutRow: [...withoutRow.values()].filter(({ source }) => !named.has(source)),
      gone: places.map(({ path }) => (exists(path) ? undefined : "names a file that does not exist")),
      lenient: { withoutRow: [], gone: places.map(whyNoAnchor) },
      unread,
      warnings,
      doubtOf(target) {
        const { path } = placeOf(target);
        const isOfUnread = unread.some(({ source }) => placeOf(source.slice("doc:".length)).path === path);
        const isHidden = path !== "" && !exists(path) && !isAbsent(join(checkout, path));
        return isOfUnread || isHidden ? `${path} could not be read` : undefined;
      },
    };
  },
};

function placeOf(target: string): { path: string; anchor: string } {
  const [path = "", ...anchor] = target.split("#");
  return { path: path && posix.normalize(path), anchor: decodeUrl(anchor.join("#")).toLowerCase() };
}

function readPage(file: string): Page {
  let blocks: Token[];
  try {
    blocks = readBlocks(file);
  } catch (error) {
    if (error instanceof Refusal) return { fault: error.message };
    throw error;
  }
  const outline = outlineOf(blocks);
  const stated = blocks.flatMap(({ type, raw }) => (type === "code" ? [] : [...raw.matchAll(STATED_ANCHOR)]));
  const anchors = new Set([
    ...outline.map(({ anchor }) => anchor),
    ...stated.map(([, id, custom]) => (id ?? custom ?? "").toLowerCase()),
  ]);
  // A person may write the heading's words in place of its anchor.
  const titles = new Set(outline.map(({ title }) => slugOf(title)).filter(Boolean));
  return { outline, hasAnchor: (anchor) => anchors.has(anchor) || titles.has(slugOf(anchor)) };
}

/** The headings one level below the named one, or why there are none. A page may skip a level. */
function headingsUnder(page: Page, name: string): Part[] | string {
  if ("fault" in page) return page.fault;
  const parent = partNamed(page.outline, name);
  const titles = page.outline.map(({ title }) => title);
  if (!parent) return unknownName("heading", name, titles);
  let depth = Number.POSITIVE_INFINITY;
  const children = partsBelow(page.outline, parent).filter((part) => {
    depth = Math.min(depth, part.depth);
    return part.depth === depth;
  });
  return children.length > 0 ? children : "there is no heading below it";
}

function sourceAt(path: string, { anchor, title, blocks }: Part): Source {
  const description = firstParagraph(blocks);
  return {
    source: `doc:${path}#${anchor}`,
    id: idFrom(`${posix.parse(path).name.toLowerCase()}-${anchor}`),
    behavior: sentenceOf(description ? `${title}: ${description}` : `"${title}" works as ${path} describes.`),
  };
}
