import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Suite } from "../../model/suite.ts";
import type { Source } from "../../model/verdict.ts";
import { headingsOf, readBlocks, slugOf } from "../markdown.ts";
import type { SourceKind } from "./kind.ts";
import { FILE_OR_OFF, sourceOf, turnOff } from "./kind.ts";

interface Section {
  number: string;
  title: string;
  source: Source;
  /** Its Markdown, less the heading. */
  text: string;
}

export const agents: SourceKind = {
  name: "agents",
  rank: 3,
  settings: { agents: FILE_OR_OFF },
  hold({ checkout, config }, targets) {
    const setting = config.sources.agents;
    if (setting === false && targets.length === 0) return { withoutRow: [], gone: [] };
    const file = agentsFileOf({ config });
    const exists = existsSync(join(checkout, file));
    const byNumber = new Map<string, Section[]>();
    const unnumbered: string[] = [];
    let open: Section | undefined;
    for (const block of exists ? readBlocks(join(checkout, file)) : []) {
      const [heading] = headingsOf([block]);
      if (heading && heading.depth <= 2) open = undefined;
      if (open) open.text += block.raw;
      if (!heading) continue;
      const { depth, text } = heading;
      const [, number, title = ""] = (depth === 2 && /^(\d+)\. (.*)/.exec(text)) || [];
      const source = sourceOf("agents", `${number}-${slugOf(title)}`, `The agent follows "${title}" in ${file}.`);
      if (number === undefined) unnumbered.push(slugOf(text));
      else {
        open = { number, title, source, text: "" };
        byNumber.set(number, [...(byNumber.get(number) ?? []), open]);
      }
    }
    const isThere = (target: string): boolean =>
      byNumber.has(numberOf(target)) || unnumbered.some((heading) => hasWords(heading, target));
    const gone = targets.map((target) =>
      isThere(target) ? undefined : "names no section of the agents' instructions",
    );
    const whyNone = exists
      ? `${file} has no numbered sections, such as "## 1. Start"`
      : `the source ${file} does not exist`;
    const doubtOf = (target: string): string | undefined =>
      byNumber.size === 0 && (numberOf(target) || unnumbered.length === 0) ? whyNone : undefined;
    if (setting === false) return { withoutRow: [], gone, doubtOf };

    const held = [...byNumber].map(([number, sections]) =>
      holdNumber(
        sections,
        targets.filter((target) => numberOf(target) === number),
        file,
      ),
    );
    const isBarren = byNumber.size === 0 && (exists || setting !== undefined);
    return {
      withoutRow: held.flatMap(({ uncovered }) => uncovered ?? []),
      gone,
      lenient: { withoutRow: held.flatMap(({ doubles }) => doubles), gone: [] },
      warnings: held.flatMap(({ warning }) => warning ?? []),
      barren: isBarren ? `${whyNone}; ${turnOff("agents", "false")}` : undefined,
      doubtOf,
    };
  },
};

/** Holds the sections of one number to its rows. A row goes by the number, and its words tell which section it meant. */
function holdNumber(
  sections: readonly Section[],
  targets: readonly string[],
  file: string,
): { uncovered?: Source; doubles: Source[]; warning?: string } {
  const [{ number, title }] = sections as [Section];
  const isMeant = (section: Section): boolean =>
    targets.some((target) => hasWords(`${number}-${slugOf(section.title)}`, target));
  const unmeant = sections.filter((section) => !isMeant(section));
  const uncovered = targets.length === 0 ? unmeant.pop()?.source : undefined;
  if (sections.length > 1) {
    const titles = sections.map((section) => `"${section.title}"`).join(", ");
    const sources = new Map(unmeant.map(({ source }) => [source.source, source]));
    sources.delete(uncovered?.source ?? "");
    const warning = `${file} has ${sections.length} sections numbered ${number}: ${titles}; give each its own number`;
    return { uncovered, doubles: [...sources.values()], warning };
  }
  const warning =
    unmeant[0] && !namesItsRules(targets, unmeant[0])
      ? `section ${number} of ${file} is titled "${title}", and its row says agents:${targets[0]}; if it is the same promise, make the source ${unmeant[0].source.source}`
      : undefined;
  return { uncovered, doubles: [], warning };
}

/** Rows may be named after the rules in a section. One row alone must still have a word of the title. */
function namesItsRules(targets: readonly string[], { title, text }: Section): boolean {
  const [inTitle, inAll] = [`-${slugOf(title)}`, `-${slugOf(`${title} ${text}`)}`];
  return targets.some((target) => {
    const words = target.split("-").slice(1);
    const isOfTitle = targets.length > 1 || words.some((word) => inTitle.includes(`-${word}`));
    return isOfTitle && words.every((word) => inAll.includes(`-${word}`));
  });
}

export function agentsFileOf({ config }: Pick<Suite, "config">): string {
  return config.sources.agents || "AGENTS.md";
}

/** The file's text without the section that a row names, and its subsections. */
export function withoutSection(file: string, target: string): string | undefined {
  const blocks = readBlocks(file);
  const headings = blocks.map((block) => headingsOf([block])[0]);
  const number = numberOf(target);
  const start = headings.findIndex(
    (one) =>
      one && (number ? one.depth === 2 && one.text.startsWith(`${number}. `) : hasWords(slugOf(one.text), target)),
  );
  if (start < 0) return undefined;
  const end = headings.findIndex((one, at) => one && at > start && one.depth <= (headings[start]?.depth ?? 0));
  return blocks.flatMap(({ raw }, at) => (at < start || (end >= 0 && at >= end) ? raw : [])).join("");
}

function numberOf(target: string): string {
  return /^(\d+)(?:-|$)/.exec(target)?.[1] ?? "";
}

/** `order-of-rules` names the heading `order-of-the-rules`. */
function hasWords(heading: string, slug: string): boolean {
  const words = heading.split("-");
  return slug.split("-").every((word) => words.includes(word));
}
