import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../model/paths.ts";
import { excerpt, oneLine } from "../../model/words.ts";
import { readFields, readPage } from "./documents.ts";
import { type Declaration, type Fields, fieldsOf, inside, isFields, type Place } from "./model.ts";

const SKILL_FILE = "SKILL.md";
const LONGEST_DESCRIPTION = 2000;
const LONGEST_ACTION = 160;

type Origin = Pick<Declaration, "owner" | "listing">;

/** Reads each form of agent file, and collects what they declare. Every path is from the checkout. */
export class Declarations {
  readonly all: Declaration[] = [];
  readonly warnings: Set<string> = new Set();
  readonly checkout: string;

  constructor(checkout: string) {
    this.checkout = realpathSync(checkout);
  }

  /** The path with its links resolved. What lies outside the checkout is not the product's. */
  real(path: string): string | undefined {
    const full = resolve(this.checkout, path);
    if (!existsSync(full)) return undefined;
    const real = realpathSync(full);
    if (isWithin(this.checkout, real)) return relative(this.checkout, real) || ".";
    this.warnings.add(`${full} lies outside the checkout, so it gets no row`);
    return undefined;
  }

  warn({ file, keys }: Place, cause: string): void {
    this.warnings.add(`${join(this.checkout, file)}: ${keys?.length ? `"${keys.join(".")}": ` : ""}${cause}`);
  }

  /** A JSON or TOML file, if it is there. */
  open(path: string): { fields: Fields; place: Place } | undefined {
    const file = this.real(path);
    return file === undefined ? undefined : { fields: readFields(join(this.checkout, file)), place: { file } };
  }

  /** The skill in this folder, or else those in the folders below it, `depth` levels down at most. */
  skills(folder: string, origin: Origin, depth = 1, seen: Set<string> = new Set()): void {
    const real = this.real(folder);
    if (real === undefined || seen.has(real)) return;
    seen.add(real);
    const entries = this.entries(real);
    if (entries.includes(SKILL_FILE)) this.page("skill", join(folder, SKILL_FILE), origin);
    else if (depth > 0) for (const entry of entries) this.skills(join(folder, entry), origin, depth - 1, seen);
  }

  /** The file at this path, or those below it, each with the names that lead to it. */
  filesAt(path: string, ending: string, names: string[] = [], seen: Set<string> = new Set()): [string, string][] {
    const real = this.real(path);
    if (real === undefined || seen.has(real)) return [];
    if (this.isFile(real)) {
      const own = basename(path) === SKILL_FILE && names.length > 1 ? [] : [basename(path, ending)];
      return path.endsWith(ending) ? [[path, [...names.slice(0, -1), ...own].join(":")]] : [];
    }
    seen.add(real);
    // A folder of commands may hold a skill's folder, whose other files are no commands.
    const all = this.entries(real);
    const entries = all.includes(SKILL_FILE) ? [SKILL_FILE] : all;
    return entries.flatMap((entry) => this.filesAt(join(path, entry), ending, [...names, entry], seen));
  }

  /** A skill, slash command or subagent in Markdown. A command's name is given; the others may state their own. */
  page(kind: Declaration["kind"], path: string, origin: Origin, given?: string): void {
    const file = this.real(path);
    if (file === undefined || !this.isFile(file)) return;
    const { fields, body, fault } = readPage(join(this.checkout, file));
    const isProjectSubagent = kind === "subagent" && origin.owner === "";
    // Claude Code takes such a file among a project's subagents for a note.
    if (isProjectSubagent && !fields) return;
    if (fault) this.warnings.add(fault);
    else if (kind !== "slash" && !textOf(fields?.description))
      this.warn({ file }, "its front matter has no description");
    const stated = kind === "slash" ? "" : textOf(fields?.name);
    if (isProjectSubagent && !stated) this.warn({ file }, "its front matter has no name, so it is not loaded");
    // In a plugin, a subagent's folders are part of its name.
    const folders = isProjectSubagent ? "" : (given ?? "").replace(/[^:]*$/, "");
    const name = stated ? folders + stated : given || basename(dirname(resolve(this.checkout, path)));
    const firstLine = /[^\s#].*/.exec(body)?.[0];
    this.add({ kind, name, ...origin, place: { file } }, textOf(fields?.description) || firstLine);
    this.hooks(fields?.hooks, { file, keys: ["hooks"] });
  }

  /** A file with a table of events under `hooks`. */
  hooksFile(path: string): void {
    const opened = this.open(path);
    if (opened) this.hooks(opened.fields.hooks, inside(opened.place, "hooks"), opened.fields.description);
  }

  /** A table from each event to its groups of handlers. */
  hooks(events: unknown, place: Place, description?: unknown): void {
    if (events !== undefined && !isFields(events)) this.warn(place, "expected an object with a key for each event");
    const groups = Object.entries(fieldsOf(events)).flatMap(([event, list]) => {
      if (Array.isArray(list)) return list.map((group, index) => ({ event, index, group: fieldsOf(group) }));
      // Codex keeps its own settings beside the events.
      if (!place.file.endsWith(".toml")) this.warn(inside(place, event), "expected a list");
      return [];
    });
    for (const { event, index, group } of groups) {
      const at = inside(place, event, index);
      if (!Array.isArray(group.hooks)) this.warn(at, 'expected an object with a list "hooks"');
      else if (group.hooks.length > 0) {
        const matcher = textOf(group.matcher);
        const name = matcher === "" || matcher === "*" ? event : `${event}/${matcher}`;
        const actions = group.hooks.map(actionOf).filter(Boolean);
        // A file's description is of all its hooks together.
        const own = textOf(group.description) || (groups.length === 1 ? description : undefined);
        const commands = group.hooks.map((handler) => fieldsOf(handler).command);
        const isWhole = commands.every((command) => typeof command === "string");
        this.add({ kind: "hook", name, owner: "", place: at, actions, ...(isWhole && { commands }) }, own);
      }
    }
  }

  add(declaration: Declaration, description: unknown): void {
    this.all.push({ ...declaration, name: textOf(declaration.name), description: textOf(description) });
  }

  isFile(real: string): boolean {
    return statSync(join(this.checkout, real)).isFile();
  }

  private entries(real: string): string[] {
    const folder = join(this.checkout, real);
    if (!statSync(folder).isDirectory()) return [];
    return readdirSync(folder)
      .filter((name) => !name.startsWith(".") && name !== "node_modules")
      .sort();
  }
}

function actionOf(handler: unknown): string {
  const { command, prompt, url, tool } = fieldsOf(handler);
  return textOf(command ?? prompt ?? url ?? tool, LONGEST_ACTION);
}

/** Text as one line of the ledger. */
export function textOf(value: unknown, most: number = LONGEST_DESCRIPTION): string {
  if (typeof value !== "string" && typeof value !== "number") return "";
  return oneLine(excerpt(String(value), most).replace(/\s+/g, " ")).trim();
}
