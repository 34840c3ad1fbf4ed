import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Suite } from "../model/suite.ts";
import type { Source } from "../model/verdict.ts";
import { findScripts } from "../suite/entry-points.ts";
import { bulletsUnder, headingsOf, plainText, readBlocks, slugOf } from "../suite/markdown.ts";

/** Everything the product claims. */
export interface Sources {
  entryPoints: Source[];
  features: Source[];
  bullets: Source[];
  /** The numbered sections of the agents' instructions, by number. */
  sections: Map<string, Source>;
  /** The slugs of its other headings. */
  headings: string[];
  /** One line for each source that yields nothing. */
  barren: string[];
}

export function findSources(suite: Suite): Sources {
  const { checkout, config } = suite;
  const barren: string[] = [];
  const blocksOf = (file: string, isConfigured: boolean): ReturnType<typeof readBlocks> | undefined => {
    if (existsSync(join(checkout, file))) return readBlocks(join(checkout, file));
    if (isConfigured) barren.push(`the source ${file} does not exist`);
    return undefined;
  };

  const scripts = [...findScripts(suite).keys()];
  const names = [...new Set([...scripts, ...Object.keys(config.commands)])];
  const globs = config.sources.bin ?? (names.length > 0 ? [] : ["bin/**"]);
  if (scripts.length === 0 && globs.length > 0) barren.push(`no executable file matches ${globs.join(" ")}`);

  const [readme = "", title = "Features"] = (config.sources.readme ?? "README.md").split("#");
  const readmeBlocks = blocksOf(readme, config.sources.readme !== undefined);
  const bullets = (readmeBlocks && bulletsUnder(readmeBlocks, title)) ?? [];
  if (readmeBlocks && bullets.length === 0) barren.push(`${readme} has no bullets under a heading "${title}"`);

  const agents = config.sources.agents ?? "AGENTS.md";
  const agentsBlocks = blocksOf(agents, config.sources.agents !== undefined);
  const sections = new Map<string, Source>();
  const headings: string[] = [];
  for (const { depth, text } of headingsOf(agentsBlocks ?? [])) {
    const [, number, name = ""] = (depth === 2 && /^(\d+)\. (.*)/.exec(text)) || [];
    if (number === undefined) headings.push(slugOf(text));
    else
      sections.set(number, source("agents", `${number}-${slugOf(name)}`, `The agent follows "${name}" in ${agents}.`));
  }
  if (agentsBlocks && sections.size === 0) barren.push(`${agents} has no numbered sections, such as "## 1. Start"`);

  return {
    entryPoints: names.map(entryPointSource),
    features: suite.described.map((name) =>
      source("feature", name, `The feature ${name} works as its file describes.`),
    ),
    bullets: bulletSources(bullets),
    sections,
    headings,
    barren,
  };
}

export function entryPointSource(name: string): Source {
  const stem = name.replace(/(?<=[^/])\.\w+$/, "");
  return { source: `bin:${name}`, id: idFrom(stem), behavior: `The command ${basename(name)} does what it says.` };
}

function bulletSources(bullets: readonly string[]): Source[] {
  const uses = new Map<string, number>();
  return bullets.map((bullet) => {
    const lead = /^[^\p{L}\p{N}]*?(\*\*|__)(.+?)\1/su.exec(bullet)?.[2];
    const slug = slugOf(plainText(lead ?? bullet)) || "bullet";
    const use = (uses.get(slug) ?? 0) + 1;
    uses.set(slug, use);
    return source("readme", use > 1 ? `${slug}-${use}` : slug, plainText(bullet) || slug);
  });
}

function source(kind: string, target: string, behavior: string): Source {
  return { source: `${kind}:${target}`, id: idFrom(`${kind}-${target}`), behavior };
}

const MOST_WORDS_IN_ID = 8;

function idFrom(text: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/[A-Za-z0-9][\w.]*/g) ?? ["row"];
  return words.slice(0, MOST_WORDS_IN_ID).join("-");
}
