import { basename, join } from "node:path";
import { globSync } from "tinyglobby";
import * as z from "zod/mini";
import { Refusal } from "../../model/refusal.ts";
import { readPage } from "../agent-files/documents.ts";
import { isQuickGlob } from "../globs.ts";
import { isMarkdown, lexBlocks } from "../markdown.ts";
import { firstParagraph, outlineOf } from "../outline.ts";
import { readText } from "../text.ts";
import type { SourceKind } from "./kind.ts";
import { idFrom, isAbsent, sentenceOf, turnOff } from "./kind.ts";

const LARGEST_DESCRIBED_BYTES = 1024 * 1024;
const OPENING_COMMENT = /^(?:#!.*\n)?\s*(?:#+|\/\/+|--|;+|\/\*+\s*\*?|""")\s*(\p{L}.*?)(?:\*\/|""")?$/mu;

export const file: SourceKind = {
  name: "file",
  rank: 3,
  settings: { files: z.array(z.string().check(z.minLength(1), isQuickGlob)) },
  hold({ checkout, config }, targets) {
    const globs = config.sources.files ?? [];
    const exceptions = globs.filter((glob) => glob.startsWith("!"));
    const matches = globs
      .filter((glob) => !exceptions.includes(glob))
      .map((glob) => {
        const ignore = glob.includes("node_modules") ? [] : ["**/node_modules/**"];
        return { glob, paths: globSync([glob, ...exceptions], { cwd: checkout, ignore }) };
      });
    const named = new Set(targets);
    const paths = [...new Set(matches.flatMap((match) => match.paths))].filter((path) => !named.has(path)).sort();
    const empty = matches.filter((match) => match.paths.length === 0).map(({ glob }) => glob);
    const isWritable = (path: string): boolean => !/[\t\r\n]|\s$/.test(path);
    return {
      withoutRow: paths.filter(isWritable).map((path) => ({
        source: `file:${path}`,
        id: idFrom(path.replace(/(?<=[^/])\.\w+$/, "")),
        behavior: sentenceOf(descriptionOf(join(checkout, path))) || `The file ${basename(path)} does what it says.`,
      })),
      gone: targets.map((path) => (path === "" || isAbsent(join(checkout, path)) ? "does not exist" : undefined)),
      warnings: [
        ...(empty.length > 0 ? [`no file matches ${empty.join(" ")}; ${turnOff("files", "[]")}`] : []),
        ...paths
          .filter((path) => !isWritable(path))
          .map((path) => `${JSON.stringify(path)} gets no row, since a cell cannot hold its name; rename it`),
      ],
    };
  },
};

/** A page's stated description, else its title and first paragraph. Of another file, its opening comment. */
function descriptionOf(path: string): string {
  try {
    if (!isMarkdown(path)) {
      const start = readText(path, { most: LARGEST_DESCRIBED_BYTES }).slice(0, 2000).replaceAll("\r", "");
      const comment = OPENING_COMMENT.exec(start);
      return comment?.index === 0 ? (comment[1] ?? "") : "";
    }
    const { fields, body } = readPage(path);
    if (typeof fields?.description === "string") return fields.description;
    const blocks = lexBlocks(body, path);
    const title = typeof fields?.title === "string" ? fields.title : outlineOf(blocks)[0]?.title;
    return [title, firstParagraph(blocks)].filter(Boolean).join(": ");
  } catch (error) {
    // A file that is no text is still a promise.
    if (error instanceof Refusal) return "";
    throw error;
  }
}
