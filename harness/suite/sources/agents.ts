import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Source } from "../../model/verdict.ts";
import { headingsOf, readBlocks, slugOf } from "../markdown.ts";
import type { SourceKind } from "./kind.ts";
import { sourceOf } from "./kind.ts";

export const agents: SourceKind = {
  name: "agents",
  rank: 3,
  settings: { agents: z.string().check(z.minLength(1)) },
  hold({ checkout, config }, targets) {
    const file = config.sources.agents ?? "AGENTS.md";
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
    const numberOf = (target: string): string => /^(\d+)(?:-|$)/.exec(target)?.[1] ?? "";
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

/** `order-of-rules` names the heading `order-of-the-rules`. */
function hasWords(heading: string, slug: string): boolean {
  const words = heading.split("-");
  return slug.split("-").every((word) => words.includes(word));
}
