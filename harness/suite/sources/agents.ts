import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Suite } from "../../model/suite.ts";
import type { Source } from "../../model/verdict.ts";
import { headingsOf, readBlocks, slugOf } from "../markdown.ts";
import type { SourceKind } from "./kind.ts";
import { sourceOf } from "./kind.ts";

export const agents: SourceKind = {
  name: "agents",
  rank: 3,
  settings: { agents: z.string().check(z.minLength(1)) },
  hold({ checkout, config }, targets) {
    const file = agentsFileOf({ config });
    const exists = existsSync(join(checkout, file));
    const sections = new Map<string, Source>();
    const unnumbered: string[] = [];
    for (const { depth, text } of exists ? headingsOf(readBlocks(join(checkout, file))) : []) {
      const [, number, name = ""] = (depth === 2 && /^(\d+)\. (.*)/.exec(text)) || [];
      if (number === undefined) unnumbered.push(slugOf(text));
      else
        sections.set(
          number,
          sourceOf("agents", `${number}-${slugOf(name)}`, `The agent follows "${name}" in ${file}.`),
        );
    }
    const isThere = (target: string): boolean =>
      sections.has(numberOf(target)) || unnumbered.some((heading) => hasWords(heading, target));
    const covered = new Set(targets.map(numberOf));
    const whyBarren = exists
      ? `${file} has no numbered sections, such as "## 1. Start"`
      : config.sources.agents && `the source ${file} does not exist`;
    return {
      withoutRow: [...sections].filter(([number]) => !covered.has(number)).map(([, source]) => source),
      gone: targets.map((target) => (isThere(target) ? undefined : "names no section of the agents' instructions")),
      barren: sections.size === 0 ? whyBarren : undefined,
    };
  },
};

export function agentsFileOf({ config }: Pick<Suite, "config">): string {
  return config.sources.agents ?? "AGENTS.md";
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
