import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import type * as z from "zod/mini";
import { runsFolder } from "../evidence/folder.ts";
import { findRepository } from "../git/repository.ts";
import { Refusal } from "../model/refusal.ts";
import { writeWhole } from "../model/write-whole.ts";

/** Where the guide remembers things of one checkout. The folder is made by the first write. */
export async function stateFolder(checkout: string): Promise<string> {
  const repository = await findRepository(checkout);
  const ownName = basename(runsFolder(checkout));
  // A plain folder has no git directory, and the temp folder would lose its queue at the next boot.
  if (!repository) return join(process.env.XDG_STATE_HOME || join(homedir(), ".local/state"), "verify", ownName);
  const inner = relative(repository.top, checkout);
  return join(repository.gitDir, "verify", inner && join("folders", encodeURIComponent(inner)));
}

export function readState<T>(file: string, schema: z.ZodMiniType<T>): T | undefined {
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, "utf8");
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new Refusal(`${file} is damaged, or from another version of verify; remove it`);
  }
}

export function writeState(file: string, content: string | object): void {
  mkdirSync(dirname(file), { recursive: true });
  writeWhole(file, typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`);
}

/** Whether there was anything to remove. */
export function removeState(file: string): boolean {
  const existed = existsSync(file);
  rmSync(file, { force: true });
  return existed;
}
