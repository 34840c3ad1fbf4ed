import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Finding } from "../model/finding.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { messageOf, Refusal, unknownName } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { plural } from "../model/words.ts";
import { readText } from "../suite/text.ts";

export interface Prompt {
  name: string;
  about: string;
  /** Only `agent` prompts are ever chosen by `next`. Steer and key prompts get no fragments. */
  kind: "agent" | "human" | "steer" | "key";
  file: string;
  /** The fragments, then the body. */
  text: string;
}

export const SHIPPED_PROMPTS: string = join(PACKAGE_ROOT, "prompts");
const PREAMBLE = "_common.md";
const FRAGMENTS = new Map([["git", "_common-git.md"]]);
const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
/** A field whose value is on the lines below it, as YAML allows. Those lines are no fields of their own. */
const FOLDED = /^([\w-]+:)[ \t]*(?:[>|][+-]?)?[ \t]*\n((?:(?:[ \t]|- ).*\n)+)/gm;
const SWITCH = { on: ["true", "yes", "1"], off: ["false", "no", "0", ""] };

const fragmentsRead = new Map<string, string>();

class NoFrontMatter extends Refusal {}

export function promptNames(suite: Suite | undefined): string[] {
  const files = foldersOf(suite).flatMap((dir) => (existsSync(`${dir}/`) ? readdirSync(dir) : []));
  const names = files.filter((file) => /^[^._].*\.md$/.test(file) && file.toLowerCase() !== "readme.md");
  return [...new Set(names.map((file) => file.slice(0, -".md".length)))].sort();
}

export function resolvePrompt(suite: Suite | undefined, name: string): Prompt {
  if (/[/\\]|^\.\.?$/.test(name))
    throw new Refusal(`${JSON.stringify(name)} is a path; give the name of a prompt, as \`verify prompt\` lists them`);
  if (name.startsWith("_"))
    throw new Refusal(
      `${JSON.stringify(name)} starts with _, which marks a fragment; \`verify prompt\` lists the prompts`,
    );
  const file = winner(suite, `${name}.md`);
  if (!file) throw new Refusal(unknownName("prompt", name, promptNames(suite)));

  const { fields, body } = parse(file);
  const common = fields.get("common")?.toLowerCase();
  if (common && !FRAGMENTS.has(common))
    throw new Refusal(`${file}: ${unknownName("common:", common, FRAGMENTS.keys())}`);
  const isOn = (field: string): boolean => {
    const value = fields.get(field)?.toLowerCase() ?? "";
    if (SWITCH.on.includes(value) || SWITCH.off.includes(value)) return SWITCH.on.includes(value);
    throw new Refusal(`${file}: ${field}: expected true or false, found ${JSON.stringify(value)}`);
  };
  const kind = fields.get("key") ? "key" : isOn("steer") ? "steer" : isOn("human") ? "human" : "agent";
  const fragments =
    kind === "key" || kind === "steer"
      ? []
      : [PREAMBLE, FRAGMENTS.get(common ?? "")].filter((one) => one !== undefined);
  const text = [...fragments.map((fragment) => readFragment(suite, fragment)), body].join("\n\n");
  return { name, about: fields.get("about") ?? body.split("\n", 1).join(""), kind, file, text };
}

/** The prompts that resolve, and the doctor's word on those that do not. */
export function surveyPrompts(suite: Suite | undefined): { prompts: Prompt[]; faults: Finding[] } {
  const prompts: Prompt[] = [];
  // One broken fragment takes out every prompt, and is said once.
  const faults = new Map<string, Finding["level"]>();
  for (const name of promptNames(suite)) {
    try {
      prompts.push(resolvePrompt(suite, name));
    } catch (error) {
      // A product whose suite is its root may have a prompts/ folder for purposes of its own.
      const isForeign = error instanceof NoFrontMatter && !existsSync(join(SHIPPED_PROMPTS, `${name}.md`));
      faults.set(messageOf(error), isForeign ? "warn" : "not ok");
    }
  }
  return { prompts, faults: [...faults].map(([text, level]) => ({ level, text })) };
}

export function promptFindings(suite: Suite): Finding[] {
  const { prompts, faults } = surveyPrompts(suite);
  return faults.length > 0 ? faults : [{ level: "ok", text: `${plural(prompts.length, "prompt")}, and each resolves` }];
}

function foldersOf(suite: Suite | undefined): string[] {
  return [...new Set([...(suite ? [join(suite.dir, "prompts")] : []), SHIPPED_PROMPTS])];
}

/** A link that leads nowhere wins too, and is refused: the shipped text must not take its place in silence. */
function winner(suite: Suite | undefined, fileName: string): string | undefined {
  return foldersOf(suite)
    .filter((dir) => existsSync(`${dir}/`))
    .map((dir) => join(dir, fileName))
    .find((file) => lstatSync(file, { throwIfNoEntry: false }));
}

/** The fields are plain `name: value` lines. A YAML parser would cost the doctor more than all its other checks. */
function parse(file: string): { fields: Map<string, string>; body: string } {
  const text = readLines(file);
  const [whole, head = ""] = FRONT_MATTER.exec(text) ?? [];
  if (!whole)
    throw new NoFrontMatter(`${file} has no front matter; start it with two lines of ---, its fields between`);
  const body = text.slice(whole.length).trim();
  if (body === "")
    throw new Refusal(`${file} has no text after its front matter; write the prompt, or remove the file`);
  const flat = head.replace(FOLDED, (_, field, below) => `${field} ${below.trim().replace(/\s+/g, " ")}\n`);
  const lines = [...flat.matchAll(/^[ \t]*([\w-]+)[ \t]*:[ \t]*(["']?)(.*?)\2(?:[ \t]+#.*)?[ \t]*$/gm)];
  return { fields: new Map(lines.map(([, name = "", , value = ""]) => [name.toLowerCase(), value])), body };
}

function readFragment(suite: Suite | undefined, name: string): string {
  const file = winner(suite, name);
  if (!file) throw new Refusal(`the fragment ${name} is missing from ${foldersOf(suite).join(" and ")}; restore it`);
  const text = fragmentsRead.get(file) ?? readLines(file).trim();
  fragmentsRead.set(file, text);
  if (text === "") throw new Refusal(`the fragment ${file} is empty; write its rules, or remove the file`);
  return text;
}

function readLines(file: string): string {
  return readText(file).replace(/\r\n?/g, "\n");
}
