import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Check } from "verify-ledger";

export function standInFile(file: string): string {
  return fileURLToPath(new URL(`stand-ins/${file}`, import.meta.url));
}

/** Puts a file of `stand-ins/` first on PATH. */
export function installStandIn(check: Check, name: string, file = name): void {
  check.standIn(name, readFileSync(standInFile(file), "utf8"));
}
