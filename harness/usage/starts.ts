import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { isWithin } from "../model/paths.ts";
import type { ScriptStart, Sighting } from "../model/sighting.ts";
import type { Scripts } from "./scripts.ts";
import { contentOf, textFrom } from "./scripts.ts";
import type { Text } from "./values.ts";

/** What the starts that the hook noted come to. */
export interface Starts {
  /** The product's programs that ran, by their real paths. */
  ran: Set<string>;
  /** Those of which another version ran, such as a changed or an installed copy. */
  imitated: Set<string>;
  /** Those with the name of a script that ran and could not be compared, each with that script. */
  gone: Map<string, string>;
  /** Every script that bash ran, whoever's it is, with the arguments that it was given. */
  texts: Map<Text, string[]>;
  /** Every path that was started, as it was called, with the arguments of each start. */
  called: Map<string, string[][]>;
  /** The same for the product's programs, by their real paths. */
  argumentLists: Map<string, string[][]>;
}

/** A script is the checkout's by its real path, or as an unchanged copy inside the check's own folders. */
export function identifyStarts(
  { starts, texts, inline }: Sighting,
  scripts: Scripts,
  ownFolder: string,
  inCheckout: (path: string) => string,
): Starts {
  const found: Starts = {
    ran: new Set(),
    imitated: new Set(),
    gone: new Map(),
    texts: new Map(),
    called: listsByPath(starts),
    argumentLists: new Map(),
  };
  const addText = (text: Text | undefined, args: Iterable<string>): void => {
    if (text) found.texts.set(text, [...(found.texts.get(text) ?? []), ...args]);
  };
  const addOwn = (file: string, lists: string[][]): void => {
    found.ran.add(file);
    found.argumentLists.set(file, [...(found.argumentLists.get(file) ?? []), ...lists]);
    addText(scripts.textOf(file), new Set(lists.flat()));
  };

  for (const [called, lists] of found.called) {
    const args = new Set(lists.flat());
    const name = basename(called);
    const real = realPathOf(called);
    const isInOwnFolder = isWithin(ownFolder, real ?? called);
    const { isUnchanged, others } = compareWithKept(real, texts.get(called));
    const copies = isUnchanged && isInOwnFolder ? [...others, contentOf(called) ?? Buffer.alloc(0)] : others;

    if (real && isUnchanged && scripts.has(real)) addOwn(real, lists);
    else if (real && isUnchanged && !isInOwnFolder) addText(scripts.textOf(real), args);
    for (const content of copies) {
      const originals = scripts.originalsOf(content, name);
      for (const file of originals) addOwn(file, lists);
      if (originals.length === 0) addText(textFrom(content, name, inCheckout(called), false), args);
    }
    for (const file of scripts.index.named(name, false)) {
      if (!real && !texts.has(called)) found.gone.set(file, name);
      // Whatever goes by a script's name may have been made from it.
      if (isInOwnFolder && !found.ran.has(file)) found.imitated.add(file);
    }
  }
  // `bash -c "$(cat FILE)"` runs a whole script, less its last line break.
  for (const { command, args } of inline.filter((one) => one.command.startsWith("#!"))) {
    for (const file of [command, `${command}\n`].flatMap((text) => scripts.originalsOf(Buffer.from(text), "")))
      addOwn(file, [args]);
  }
  return found;
}

function listsByPath(starts: readonly ScriptStart[]): Map<string, string[][]> {
  const given = new Map<string, string[][]>();
  for (const { path, args } of starts) if (!given.get(path)?.push(args)) given.set(path, [args]);
  return given;
}

/**
 * Whether the file that a path leads to now is one that was started by it, and which other texts were. In the check's
 * own folders a file may have been replaced since, or a link turned to a script that never ran.
 */
function compareWithKept(
  real: string | undefined,
  kept: Buffer[] | undefined,
): { isUnchanged: boolean; others: Buffer[] } {
  if (!kept) return { isUnchanged: real !== undefined, others: [] };
  const now = real === undefined ? undefined : contentOf(real);
  // bash keeps a text only up to its first NUL.
  const start = now?.includes(0) ? now.subarray(0, now.indexOf(0)) : now;
  const others = kept.filter((text) => !start?.equals(text));
  return { isUnchanged: others.length < kept.length, others };
}

export function realPathOf(path: string): string | undefined {
  try {
    // Only the system's own follows a link before it takes a `..`.
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}
