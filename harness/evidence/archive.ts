import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { create, extract } from "tar";
import { messageOf, Refusal } from "../model/refusal.ts";

/** Packs a run folder, under its own name. */
export async function pack(dir: string, file: string): Promise<void> {
  await create({ file, cwd: dirname(dir), gzip: true, mode: 0o600 }, [`./${basename(dir)}`]);
}

/** Unpacks into an empty folder, and returns the run folder in it. */
export async function unpack(file: string, into: string): Promise<string> {
  try {
    // Evidence has only files and folders, and an archive may come from anywhere.
    const filter = (_: string, entry: object): boolean =>
      "type" in entry && ["File", "Directory"].includes(String(entry.type));
    await extract({ file, cwd: into, strict: true, preserveOwner: false, filter });
  } catch (error) {
    throw new Refusal(`${file} is not the archive of a run: ${messageOf(error)}`);
  }
  const [only, ...others] = readdirSync(into);
  return only !== undefined && others.length === 0 && existsSync(`${join(into, only)}/`) ? join(into, only) : into;
}
