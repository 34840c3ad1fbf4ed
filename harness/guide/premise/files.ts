import { statSync } from "node:fs";
import { join } from "node:path";
import { submodules, type Tree } from "../../git/tree.ts";
import { withinDeadline } from "../../model/deadline.ts";
import { messageOf } from "../../model/refusal.ts";
import { plural, someOf } from "../../model/words.ts";
import { readBytes } from "../../suite/text.ts";
import type { PremiseOf } from "./file.ts";
import { findFiles, isAbsence } from "./find.ts";
import {
  judgeParts,
  MOST_EVIDENCE,
  MOST_SAMPLES,
  type Observation,
  type Part,
  quoteLine,
  unverifiable,
} from "./observation.ts";

type Count = NonNullable<PremiseOf<"files">["count"]>;

const SEARCH_DEADLINE_SEC = 20;
const GREP_OR = /\\\|/;

/** Counts files, the files that hold a text, or the matches of a pattern. */
export function probeFiles(premise: PremiseOf<"files">, tree: Tree, ownFile: string): Observation {
  const { files: globs, contains, matches, count } = premise;
  const wanted = count ?? { min: 1 };
  const isOfEach = contains !== undefined && count === undefined;
  const expected = isOfEach ? `each file contains ${quoteLine(contains)}` : describeCount(wanted);
  const found = findFiles(tree.root, globs);
  const hasOwnFile = found.files.includes(ownFile);
  found.files = found.files.filter((path) => path !== ownFile);
  // git holds a submodule as one entry, and a caller may well be left in there.
  const nested = submodules(tree);
  const isTaken = (path: string): boolean =>
    premise.ignored || tree.files.has(path) || nested.some((folder) => path.startsWith(`${folder}/`));
  const files = found.files.filter(isTaken);
  const leftOut = found.files.filter((path) => !isTaken(path));
  const note = `${plural(leftOut.length, "file")} that git ignores or does not hold left out (${someOf(leftOut, 3)}); "ignored": true takes them in`;
  const assumptions = [
    ...(leftOut.length > 0 ? [note] : []),
    ...found.absent.map((path) => `${path} is not there at all, and was taken to be spelt right`),
    ...(hasOwnFile ? [`${ownFile}, the premise file, was left out`] : []),
  ];

  if (found.unreadable.length > 0) return unverifiable(`cannot look into ${someOf(found.unreadable)}`, expected);
  if (files.length === 0 && leftOut.length > 0) return unverifiable(note, expected);
  if (files.length === 0 && (contains ?? matches))
    return unverifiable(`no file matches ${globs.join(", ")}, so nothing was searched`, expected);
  if (found.absent.length > 0 && (contains ?? matches))
    return unverifiable(`there is no ${someOf(found.absent)} to search`, expected);

  const look = (path: string): Part[] => {
    if (contains) return inFile(tree.root, path, (text) => [search(path, text, contains)]);
    if (matches) return inFile(tree.root, path, (text) => matchesIn(path, text, new RegExp(matches, "g")));
    return [{ at: path, path, text: "is there", holds: true }];
  };
  const parts = withinDeadline(SEARCH_DEADLINE_SEC, () => files.flatMap(look));
  if (!parts) return unverifiable(`the search took over ${SEARCH_DEADLINE_SEC} s; simplify or narrow it`, expected);
  // A mistyped glob beside a good one would leave its files out in silence.
  const taken = new Set(files);
  const barren = files.length === 0 ? [] : [...found.byGlob].filter(([, own]) => !own.some((path) => taken.has(path)));
  const doubt =
    barren.length > 0 &&
    unverifiable(`no file matches ${someOf(barren.map(([glob]) => glob))}; mend or remove it`, expected);
  if (isOfEach) return (parts.every(({ holds }) => holds) && doubt) || judgeParts(parts, expected, assumptions);
  const unseen = parts.find(({ holds }) => holds === undefined);
  if (unseen) return unverifiable(unseen.text, expected);
  const hits = parts.filter(({ holds }) => holds);
  const nothing = {
    at: globs.join(", "),
    text: files.length > 0 ? `none in ${plural(files.length, "file")}` : "no file",
  };
  const { min = 0, max = hits.length } = typeof wanted === "number" ? { min: wanted, max: wanted } : wanted;
  if (doubt && hits.length <= max) return doubt;
  if (hits.length === 0 && GREP_OR.test(matches?.replaceAll("\\\\", "") ?? ""))
    return unverifiable(
      'nothing matched, and \\| is "or" only to grep; write | for "or", and [|] for the sign',
      expected,
    );
  return {
    verdict: min <= hits.length && hits.length <= max ? "confirmed" : "refuted",
    value: hits.length,
    expected,
    evidence: hits.length > 0 ? hits.slice(0, MOST_EVIDENCE).map(({ at, text }) => ({ at, text })) : [nothing],
    samples: [...new Set(hits.flatMap(({ path }) => path ?? []))].slice(0, MOST_SAMPLES),
    assumptions: [
      ...assumptions,
      ...(matches ? ["the pattern was tried on one line at a time, comments included"] : []),
    ],
  };
}

/** Looks at named files, ignored or not. */
export function probeFile({ file, exists = true, contains, lacks }: PremiseOf<"file">, root: string): Observation {
  const parts = file.flatMap((path): Part[] => {
    try {
      statSync(join(root, path));
    } catch (error) {
      if (!isAbsence(error)) return [{ at: path, text: messageOf(error) }];
      // That a mistyped path lacks a text confirms nothing.
      return [{ at: path, text: "is not there", holds: lacks && !contains ? undefined : !exists }];
    }
    if (!contains && !lacks) return [{ at: path, path, text: "is there", holds: exists }];
    const opposite = (part: Part): Part => ({ ...part, holds: !part.holds });
    return inFile(root, path, (text) => [
      ...(contains ? [search(path, text, contains)] : []),
      ...(lacks ? [opposite(search(path, text, lacks))] : []),
    ]);
  });
  const texts = [contains && `contains ${quoteLine(contains)}`, lacks && `lacks ${quoteLine(lacks)}`].filter(Boolean);
  return judgeParts(parts, texts.join(" and ") || (exists ? "is there" : "is not there"));
}

function inFile(root: string, path: string, look: (text: string) => Part[]): Part[] {
  let bytes: Buffer;
  try {
    bytes = readBytes(join(root, path));
  } catch (error) {
    return [{ at: path, text: messageOf(error) }];
  }
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  return look(new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n"));
}

function search(path: string, text: string, wanted: string): Part {
  const index = text.indexOf(wanted);
  if (index < 0) return { at: path, path, text: `lacks ${quoteLine(wanted)}`, holds: false };
  const line = text.slice(0, index).split("\n").length;
  return { at: `${path}:${line}`, path, text: quoteLine(text.split("\n", line).at(-1) ?? ""), holds: true };
}

function matchesIn(path: string, text: string, pattern: RegExp): Part[] {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  return lines.flatMap((line, index) =>
    [...line.matchAll(pattern)].map(() => ({ at: `${path}:${index + 1}`, path, text: quoteLine(line), holds: true })),
  );
}

function describeCount(count: Count): string {
  if (typeof count === "number") return String(count);
  const bounds = [
    count.min !== undefined && `at least ${count.min}`,
    count.max !== undefined && `at most ${count.max}`,
  ];
  return bounds.filter(Boolean).join(" and ");
}
