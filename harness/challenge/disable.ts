import { closeSync, openSync, readSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { commitInCopy } from "../git/copy.ts";
import { isWithin } from "../model/paths.ts";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";

export const HARMS = ["does nothing", "crashes"] as const;
export type Harm = (typeof HARMS)[number];

/** An entry point: a file of the checkout, one of the config's commands, or both. */
export interface Target {
  name: string;
  path?: string;
}

/** An empty program succeeds in any language, and this one parses in none. So the interpreter can stay, whoever names it. */
const BODIES: Record<Harm, string> = { "does nothing": "", crashes: ")( disabled by verify sabotage\n" };

/** Runs `work` on a private copy in which one entry point is disabled, and then puts it back. */
export async function withDisabled<T>(
  copy: Suite,
  target: Target,
  harm: Harm,
  aside: string,
  work: (suite: Suite) => Promise<T>,
): Promise<T> {
  const { commands } = copy.config;
  const command = Object.hasOwn(commands, target.name)
    ? { [target.name]: ["sh", "-c", BODIES[harm], target.name] }
    : {};
  const suite = { ...copy, config: { ...copy.config, commands: { ...commands, ...command } } };
  if (target.path === undefined) return work(suite);

  const folder = realpathSync(dirname(join(copy.checkout, target.path)));
  if (!isWithin(copy.checkout, folder))
    throw new Refusal(`${target.path} lies behind a link that leaves the checkout, so it cannot be disabled safely`);
  const file = join(folder, target.path.replace(/^.*\//, ""));
  const interpreter = shebangOf(file);
  // Moved and not overwritten: the file may be a link to one of the user's.
  renameSync(file, aside);
  try {
    writeFileSync(file, `${interpreter}\n${BODIES[harm]}`, { mode: 0o755 });
    await commitInCopy(copy.checkout, file, `Disable ${target.path}`);
    return await work(suite);
  } finally {
    rmSync(file, { force: true });
    renameSync(aside, file);
    await commitInCopy(copy.checkout, file, `Restore ${target.path}`);
  }
}

function shebangOf(file: string): string {
  const start = Buffer.alloc(256);
  const fd = openSync(file, "r");
  readSync(fd, start);
  closeSync(fd);
  return /^#![^\n\0]+/.exec(start.toString())?.[0] ?? "#!/bin/sh";
}
