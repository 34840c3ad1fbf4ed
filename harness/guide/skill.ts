import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../model/package.ts";
import { Refusal } from "../model/refusal.ts";
import { readText } from "../suite/text.ts";

/** Where Claude Code and Codex look for a project's skills. */
const COPIES = [".claude", ".agents"].map((folder) => `${folder}/skills/verify-ledger/SKILL.md`);

/** Returns the files written, relative to the checkout. A copy that differs is refused before anything is written. */
export function installSkill(checkout: string): string[] {
  const read = (file: string): string => readText(file).replaceAll("\r\n", "\n");
  const shipped = join(PACKAGE_ROOT, "skill/SKILL.md");
  const skill = read(shipped);
  for (const file of COPIES.map((copy) => join(checkout, copy))) {
    if (existsSync(file) && read(file) !== skill)
      throw new Refusal(`${file} differs from ${shipped}; remove it to take that one, or leave out --skill to keep it`);
  }
  const written: string[] = [];
  for (const copy of COPIES) {
    const file = join(checkout, copy);
    // One folder may be a link to the other.
    if (existsSync(file)) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, skill);
    written.push(copy);
  }
  return written;
}
