import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify as stringifyToml } from "smol-toml";
import { stringify as stringifyYaml } from "yaml";
import { readFields, readPage } from "./documents.ts";
import type { Keys, Place } from "./model.ts";

/** A skill's other files stay, since hooks and other skills may use them. */
export function removePlaces(checkout: string, places: readonly Place[]): void {
  for (const { file, keys } of places) if (!keys) rmSync(join(checkout, file), { force: true });
  for (const file of new Set(places.map((place) => place.file))) {
    const gone = places.flatMap((place) => (place.file === file && place.keys ? [place.keys] : []));
    if (existsSync(join(checkout, file))) rewrite(join(checkout, file), gone);
  }
}

function rewrite(file: string, gone: readonly Keys[]): void {
  const page = file.endsWith(".md") ? readPage(file) : undefined;
  const kept = without(page ? page.fields : readFields(file), gone);
  const data = file.endsWith(".toml") ? stringifyToml(kept) : JSON.stringify(kept, null, 2);
  const { mode } = statSync(file);
  // The copy's file may be a hard link to the original's.
  rmSync(file);
  writeFileSync(file, page ? `---\n${stringifyYaml(kept)}---\n${page.body}` : `${data}\n`, { mode });
}

function without(value: unknown, gone: readonly Keys[]): unknown {
  if (gone.length === 0) return value;
  const entries = Object.entries(value as object).flatMap(([key, inner]) => {
    const below = gone.flatMap(([first, ...rest]) => (String(first) === key ? [rest] : []));
    if (below.every((keys) => keys.length > 0)) return [[key, without(inner, below)]];
    // A manifest that lost its key for a single path would fall back to the default folder.
    return typeof inner === "string" && !Array.isArray(value) ? [[key, []]] : [];
  });
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}
