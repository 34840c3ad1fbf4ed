import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SandboxPaths } from "../model/check.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import type { ScriptStart, Sighting } from "../model/sighting.ts";
import { readBytes } from "../suite/text.ts";

export const HOOK_FILE: string = join(PACKAGE_ROOT, "harness/usage/hook.sh");
export const PROBE_FILE: string = join(PACKAGE_ROOT, "harness/usage/probe.sh");

export const HOOK_LINK = "observer.sh";
const NOTES = "observed";

/** Has every bash of a check note what it was started on, in the check's own folder. */
export function installHook({ dir, env }: SandboxPaths): void {
  const link = join(dir, HOOK_LINK);
  symlinkSync(HOOK_FILE, link);
  const own = env.BASH_ENV;
  env.BASH_ENV = asBashEnv(link);
  if (own === undefined) return;
  // The config's own file comes first, and keeps any trap that it sets.
  const both = join(dir, "both-hooks.sh");
  writeFileSync(both, `[[ ! -f "${own}" ]] || . "${own}"\n[[ $(trap -p DEBUG EXIT) ]] || . "${env.BASH_ENV}"\n`);
  env.BASH_ENV = asBashEnv(both);
}

/** bash expands the value as if it stood in double quotes. */
export function asBashEnv(file: string): string {
  return file.replace(/[\\$`]/g, "\\$&");
}

/** Undefined when the notes cannot be trusted to be whole. */
export function readSighting(dir: string): Sighting | undefined {
  try {
    const names = readdirSync(dir);
    if (!names.includes(HOOK_LINK)) return undefined;
    const fieldsOf = (prefix: string): string[][] =>
      names.filter((name) => name.startsWith(prefix)).map((name) => readFields(join(dir, name)));
    const starts = names.includes(NOTES) ? readStarts(dir) : [];
    const texts = new Map<string, Buffer[]>();
    for (const [path, text] of fieldsOf(`${NOTES}-copy.`).flatMap(inPairs))
      texts.set(decode(path), [...(texts.get(decode(path)) ?? []), Buffer.from(text, "latin1")]);
    return {
      starts: starts.filter(({ path }) => path !== ""),
      texts,
      inline: fieldsOf(`${NOTES}-inline.`).flatMap(inlineCommands),
      wasPiped: starts.some(({ path }) => path === ""),
    };
  } catch {
    return undefined;
  }
}

/** The starts so far, in order. Throws when they cannot be read. */
export function readStarts(dir: string): ScriptStart[] {
  const fields = existsSync(join(dir, NOTES)) ? readFields(join(dir, NOTES)) : [];
  return inPairs(fields).map(([path, args]) => ({
    path: decode(path),
    args: decode(args).split("\u001f").slice(1, -1),
  }));
}

/** Each note is the number of arguments, the command, the arguments, and one field that means nothing. */
function inlineCommands(fields: string[]): Sighting["inline"] {
  const commands: Sighting["inline"] = [];
  while (fields.length > 0) {
    const [, command = "", ...args] = fields.splice(0, (Number(fields[0]) || 0) + 3).map(decode);
    commands.push({ command, args: args.slice(0, -1) });
  }
  return commands;
}

/** As latin1, which keeps every byte. */
function readFields(file: string): string[] {
  return readBytes(file).toString("latin1").split("\0").slice(0, -1);
}

function inPairs(fields: readonly string[]): [string, string][] {
  return fields.flatMap((field, index): [string, string][] =>
    index % 2 === 1 ? [[fields[index - 1] ?? "", field]] : [],
  );
}

function decode(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}
