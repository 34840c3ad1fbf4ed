import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { globSync } from "tinyglobby";
import type { Suite } from "../model/suite.ts";
import { readIfThere } from "./predicates/probes.ts";

const SKILL_FOLDERS = [".agents/skills", ".claude/skills", "skills"];
const NOT_A_WORD = /[^\p{L}\p{N}]+/gu;
/** The / or $ with which an agent is told to load a skill. */
const COMMAND_MARK = /(?<![a-z0-9])[/$](?=\S)/;

/**
 * A message that names a script or an internal skill does the agent's thinking for it, and the
 * session would prove nothing about its instructions. The result says what a message names, if anything.
 */
export function steeringIn({
  checkout,
  config,
}: Pick<Suite, "checkout" | "config">): (say: string) => string | undefined {
  const scripts = globSync(["bin/**", ...(config.sources.bin ?? []).filter((glob) => !glob.startsWith("!"))], {
    cwd: checkout,
    dot: true,
  });
  const skills = SKILL_FOLDERS.flatMap((folder) => skillsIn(join(checkout, folder)));
  const phrases = [
    ...scripts.flatMap((path) => spellingsOf(path).map((words) => ({ words, what: `the script ${path}` }))),
    ...skills.flatMap(({ name, internal }) =>
      [`skills ${name}`, ...(internal ? [`the ${name} skill`] : [])].map((words) => ({
        words,
        what: `the skill ${name}`,
      })),
    ),
  ].map(({ words, what }) => ({ words: wordsOf(plain(words)), what }));
  const internal = skills.filter((skill) => skill.internal).map(({ name }) => ({ name, words: wordsOf(plain(name)) }));

  return (say) => {
    const text = plain(say);
    const words = wordsOf(text);
    const commands = text.split(COMMAND_MARK).slice(1).map(wordsOf);
    const invoked = internal.find(({ words }) => commands.some((command) => command.startsWith(words)));
    return phrases.find((phrase) => words.includes(phrase.words))?.what ?? (invoked && `the skill ${invoked.name}`);
  };
}

/** A bare stem is an ordinary word, such as "add"; with its folder or its extension it is the script. */
function spellingsOf(path: string): string[] {
  const extension = extname(path);
  const stem = path.slice(0, path.length - extension.length);
  return [...(path.includes("/") ? [stem] : []), ...(extension ? [basename(path)] : [])];
}

function skillsIn(folder: string): { name: string; internal: boolean }[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.isFile())
    .map(({ name }) => {
      const frontMatter = /^\uFEFF?---\r?\n(.*?)\n---/s.exec(readIfThere(join(folder, name, "SKILL.md")) ?? "")?.[1];
      return { name, internal: /^user-invocable:\s*["']?false\b/im.test(frontMatter ?? "") };
    });
}

/** Undoes the spellings that still lead to the same file. */
function plain(text: string): string {
  let path = text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replaceAll("\\", "/")
    .toLowerCase();
  for (let before = ""; before !== path; ) {
    before = path;
    path = path.replace(/\/\.(?=\/)/g, "").replace(/(?<=\/)(?!\.\.\/)[^/\s]+\/\.\.\//g, "");
  }
  return path;
}

function wordsOf(text: string): string {
  return ` ${text.replace(NOT_A_WORD, " ").trim()} `;
}
