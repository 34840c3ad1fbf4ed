import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const SEAL_FILE = "SHA256SUMS";

export interface SealCheck {
  /** The hash of the seal itself, which stands for the whole evidence. Absent without a seal. */
  digest?: string;
  /** Each changed, missing or added file. Empty only when the seal is there and holds. */
  problems: string[];
}

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** As `sha256sum -c` reads it. No name in evidence has a backslash or a line break, so none needs escaping. */
export function formatSeal(digests: ReadonlyMap<string, string>): string {
  return [...digests.keys()]
    .sort()
    .map((path) => `${digests.get(path)}  ${path}\n`)
    .join("");
}

export function checkSeal(dir: string): SealCheck {
  if (!existsSync(join(dir, SEAL_FILE))) return { problems: [`${SEAL_FILE} is missing`] };
  const seal = readFileSync(join(dir, SEAL_FILE), "utf8");
  const present = listEntries(dir);
  present.delete(SEAL_FILE);
  const problems: string[] = [];
  for (const line of seal.split("\n").filter(Boolean)) {
    const [, digest, path] = /^([0-9a-f]{64}) [ *](.+)$/s.exec(line) ?? [];
    if (path === undefined) problems.push(`${SEAL_FILE} has a line that is no checksum`);
    else if (!present.has(path)) problems.push(`${path} is missing`);
    else if (!present.get(path) || sha256(readFileSync(join(dir, path))) !== digest)
      problems.push(`${path} was changed`);
    present.delete(path ?? "");
  }
  return { digest: sha256(seal), problems: [...problems, ...[...present.keys()].map((path) => `${path} was added`)] };
}

/** Everything but folders, by relative path, each with whether it is a plain file. */
export function listEntries(dir: string, prefix = "", entries = new Map<string, boolean>()): Map<string, boolean> {
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (entry.isDirectory()) listEntries(join(dir, entry.name), `${prefix}${entry.name}/`, entries);
    else entries.set(prefix + entry.name, entry.isFile());
  }
  return entries;
}
