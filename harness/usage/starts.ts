import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { isWithin } from "../model/paths.ts";
import type { Sighting } from "../model/sighting.ts";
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
  /** Every path that was started, as it was called. */
  called: Set<string>;
}

/** A script is the checkout's by its real path, or as an unchanged copy inside the check's own folders. */
export function identifyStarts(
  { starts, texts }: Sighting,
  scripts: Scripts,
  ownFolder: string,
  inCheckout: (path: string) => string,
): Starts {
  const found: Starts = { ran: new Set(), imitated: new Set(), gone: new Map(), texts: new Map(), called: new Set() };
  const given = new Map<string, Set<string>>();
  for (const { path, args } of starts) {
    given.set(path, given.get(path) ?? new Set());
    for (const arg of args) given.get(path)?.add(arg);
  }
  for (const [called, args] of given) {
    const addText = (text: Text | undefined): void =>
      void (text && found.texts.set(text, [...(found.texts.get(text) ?? []), ...args]));
    const addOwn = (file: string): void => {
      found.ran.add(file);
      addText(scripts.textOf(file));
    };
    found.called.add(called);
    const real = realPathOf(called);
    const namesakes = scripts.index.named(basename(called), false);
    const isOwnFolders = isWithin(ownFolder, real ?? called);
    const kept = texts.get(called);
    if (real && scripts.has(real)) addOwn(real);
    else if (!real && !kept) for (const file of namesakes) found.gone.set(file, basename(called));
    else if (real && !isOwnFolders) addText(scripts.textOf(real));

    // A link in the check's folders may have led elsewhere when it was started, so what was kept counts too.
    for (const content of kept ?? (real && isOwnFolders ? [contentOf(real) ?? Buffer.alloc(0)] : [])) {
      if (real && !isOwnFolders && contentOf(real)?.equals(content)) continue;
      const originals = scripts.originalsOf(content, basename(called));
      originals.forEach(addOwn);
      if (originals.length === 0) addText(textFrom(content, basename(called), inCheckout(called), false));
    }
    // Whatever goes by a script's name may have been made from it.
    for (const file of namesakes) if (isOwnFolders && !found.ran.has(file)) found.imitated.add(file);
  }
  return found;
}

export function realPathOf(path: string): string | undefined {
  try {
    // Only the system's own follows a link before it takes a `..`.
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}
