import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Check, Runner } from "verify-ledger";

/** Runs commands as on a machine that lacks a program: with a PATH of links to all the others. */
export function without(check: Check, program: string): Runner {
  const links = join(check.tmp, `without-${program}`);
  const taken = new Set([program]);
  mkdirSync(links);
  for (const folder of (check.env.PATH ?? "").split(delimiter).filter(existsSync)) {
    for (const name of readdirSync(folder).filter((name) => !taken.has(name))) {
      symlinkSync(join(folder, name), join(links, name));
      taken.add(name);
    }
  }
  return check.using({ env: { PATH: links } });
}
