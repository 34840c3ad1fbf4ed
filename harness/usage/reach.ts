import { basename, dirname } from "node:path";
import type { Doubt } from "../model/script-state.ts";
import type { FileIndex } from "./file-index.ts";
import { hasWildcard } from "./file-index.ts";
import type { Reading, Reference, Template, Use } from "./reading.ts";
import { ANY, STAR } from "./reading.ts";
import type { Text } from "./values.ts";
import { Values } from "./values.ts";

/** What the texts that ran in one check can do to other files. All paths are absolute. */
export interface Reach {
  texts: ReadonlySet<Text>;
  /** Files whose content it may have used. */
  read: Set<string>;
  /** Files that may have run unseen. */
  doubts: Map<string, Doubt>;
  /** Values by which it may have read scripts, and by which it only started or looked for them. */
  globs: Set<string>;
  names: Set<string>;
  /** A text that runs something unseen, and does not say what. */
  hider?: Text;
  /** A text through which any script may have been used. */
  usesAll?: Text;
  /** A text through which any script may have run unseen. */
  hidesAll?: Text;
}

export interface Surroundings {
  index: FileIndex;
  env: Record<string, string>;
  /** Spells a path in a private copy as the checkout's. */
  inCheckout(value: string): string;
  /** Those that could name a script at all. */
  referencesOf(reading: Reading): Reference[];
  /** Undefined for a file that is no script or program. */
  textOf(file: string): Text | undefined;
  /** Whether bash would have noted a start of this file. */
  isSeenWhenStarted(file: string): boolean;
}

const CAUSES = { source: "sourced", eval: "other shell", shell: "other shell", blind: "hook dropped" } as const;
type HiddenUse = keyof typeof CAUSES;

/** Follows the texts that were seen to run to all that they may bring in, until nothing more comes. */
export function findReach(started: ReadonlyMap<Text, readonly string[]>, around: Surroundings): Reach {
  const texts = new Set(started.keys());
  const blinded = new Set<Text>();
  // Libraries first: they are most of what comes in, and it takes few words to find them.
  new Pass(started, texts, blinded, around).bringInLibraries();
  for (;;) {
    const size = texts.size + blinded.size;
    const reach = new Pass(started, texts, blinded, around).run();
    if (texts.size + blinded.size === size) return reach;
  }
}

/** One reading of all the texts known so far. It adds to `texts`, and to `blinded` those that may run without the hook. */
class Pass {
  readonly #reach: Omit<Reach, "texts"> = {
    read: new Set(),
    doubts: new Map(),
    globs: new Set(),
    names: new Set(),
  };
  readonly #values: Values;
  readonly #functions: Set<string>;
  /** Files that each text hands on by name, and so may be what an unknown word stands for. */
  readonly #handedOn = new Map<Text, Set<string>>();
  /** What runs unseen by a path that is none of the checkout's, and so may be a copy. */
  readonly #strayRuns: { name: string; use: HiddenUse; by: Text }[] = [];
  readonly #unknownRuns = new Map<Text, Set<HiddenUse>>();

  constructor(
    started: ReadonlyMap<Text, readonly string[]>,
    private readonly texts: Set<Text>,
    private readonly blinded: Set<Text>,
    private readonly around: Surroundings,
  ) {
    this.#values = new Values(started, around.env, (value) => around.index.isInside(around.inCheckout(value)));
    this.#functions = new Set([...texts].flatMap(({ reading }) => [...reading.functions]));
    for (const text of texts) this.#values.add(text);
  }

  bringInLibraries(): void {
    for (const text of this.texts) {
      for (const { word, use } of this.around.referencesOf(text.reading)) {
        for (const value of use === "source" ? this.#valuesOf(word, text) : [])
          for (const file of this.around.index.named(value, false)) this.#bringIn(file, "source");
      }
    }
  }

  run(): Reach {
    // A library that unsets BASH_ENV does so for the script that sourced it.
    const dropper = [...this.texts].find(({ reading, isForeign }) => reading.dropsHook && !isForeign);
    const foldersOf = (text: Text): string[] =>
      text.reading.folders.flatMap((word) => this.#valuesOf(word, text)).filter(this.around.index.isInside);
    const checksFolders = [...this.texts].filter(({ isCheck }) => isCheck).flatMap(foldersOf);
    for (const text of this.texts) {
      const blinder = dropper ?? (this.blinded.has(text) ? text : undefined);
      const folders = [...new Set([...checksFolders, ...foldersOf(text)])];
      for (const reference of this.around.referencesOf(text.reading)) {
        // What is kept or passed to a function counts by name at once, and as an open-ended path only where it is used.
        const isPassedOn =
          reference.isKept || (reference.use === "read" && this.#functions.has(reference.command ?? ""));
        if (isPassedOn && (reference.isProse || typeof reference.word.at(-1) !== "string")) continue;
        for (const value of this.#valuesOf(reference.word, text)) {
          this.#follow(value, reference, text, blinder);
          // Any other relative name is found wherever it lies.
          const isRelative = value === "." || (value.includes(STAR) && !value.startsWith("/") && !value.includes(ANY));
          for (const folder of isRelative ? folders : []) this.#follow(`${folder}/${value}`, reference, text, blinder);
        }
      }
      if (text.reading.hidesAll && !text.isForeign) this.#reach.hidesAll ??= text;
    }
    this.#followCopies();
    if (dropper) this.#runsUnknown("blind", dropper);
    const handedOn = new Set([...this.#handedOn.values()].flatMap((files) => [...files]));
    for (const [by, uses] of this.#unknownRuns) {
      for (const use of uses) {
        // What `eval` gets was read by the same script. The others may have been given a name by any caller.
        for (const file of (use === "eval" ? this.#handedOn.get(by) : handedOn) ?? [])
          if (this.around.isSeenWhenStarted(file)) this.#runsUnseen(file, use, by);
      }
    }
    return { ...this.#reach, texts: this.texts };
  }

  #follow(value: string, { use, isTarget, isPrinted, mayRun }: Reference, text: Text, blinder: Text | undefined): void {
    const { index, isSeenWhenStarted } = this.around;
    if ((isPrinted && !index.isInside(value)) || (!isTarget && !index.isTelling(value))) return;
    const hidden = use === "start" && blinder ? "blind" : use in CAUSES ? (use as HiddenUse) : undefined;
    if (hidden && isTarget && !value.startsWith("/") && !index.isTelling(value)) this.#runsUnknown(hidden, text);
    if (use === "blind" && text.isCheck) this.#reach.usesAll ??= text;

    const direct = index.named(value, false);
    const files = use === "walk" && (direct.length === 0 || hasWildcard(value)) ? index.named(value, true) : direct;
    if (hidden && isTarget && !index.isInside(value))
      this.#strayRuns.push({ name: basename(value), use: hidden, by: hidden === use ? text : (blinder ?? text) });
    const isOpen = !hidden && (use === "start" || use === "look");
    this.#remember(value, use, isOpen);
    // A runner may be given a folder of tests. Given the whole checkout, it makes every script an input as it is.
    const mayBeProgram = use === "start" || (mayRun && !index.isRoot(value) && (text.isCheck || files === direct));
    for (const file of files) {
      if (hidden) this.#runsUnseen(file, hidden, hidden === use ? text : (blinder ?? text));
      else if (!isOpen) this.#reach.read.add(file);
      if (mayBeProgram && !isSeenWhenStarted(file)) this.#bringIn(file, "start");
      // What a blinded script sources is blinded with it.
      if (hidden && this.blinded.has(text)) this.#bringIn(file, "blind");
    }
    if (!hidden && !isOpen && direct.length > 0)
      this.#handedOn.set(text, new Set([...(this.#handedOn.get(text) ?? []), ...direct]));
  }

  /** A copy or a link goes by the name that it was given, or by its own in another folder. */
  #followCopies(): void {
    const { index, isSeenWhenStarted } = this.around;
    for (const text of this.#strayRuns.length > 0 ? this.texts : []) {
      for (const { from, to } of text.reading.copies) {
        const sources = this.#valuesOf(from, text);
        const newNames = this.#valuesOf(to, text).map((path) => basename(path));
        for (const { name, use, by } of this.#strayRuns.filter((run) => !hasWildcard(run.name))) {
          const files = newNames.includes(name)
            ? sources.flatMap((source) => index.named(source, false))
            : sources.flatMap((source) => index.named(source, true)).filter((file) => basename(file) === name);
          for (const file of files.filter(isSeenWhenStarted)) this.#runsUnseen(file, use, by);
        }
      }
    }
  }

  /** Keeps the values that could name a script that is not there yet, or not in its present form. */
  #remember(value: string, use: Use, isOpen: boolean): void {
    const { index } = this.around;
    const path = index.locate(value);
    if (!index.isTelling(value)) return;
    const isRun = use !== "read" && use !== "walk" && use !== "look" && path.includes("/");
    const isFolder = use === "walk" && index.named(path, true).length > index.named(path, false).length;
    const isNearScripts = path.includes("/") && index.named(dirname(path), true).length > 0;
    if (isFolder) this.#reach.globs.add(`${path}/`);
    else if (isRun || isNearScripts || /\.(sh|bash)$/.test(path) || index.named(path, false).length > 0)
      this.#reach[!isOpen && hasWildcard(path) ? "globs" : "names"].add(path);
  }

  #runsUnknown(use: HiddenUse, by: Text): void {
    this.#unknownRuns.set(by, new Set([...(this.#unknownRuns.get(by) ?? []), use]));
    if (by.isForeign) return;
    if (use === "blind") this.#reach.hider ??= by;
    // A name that is sourced may be put together from anything.
    if (use === "source" || (use === "blind" && by.isCheck)) this.#reach.usesAll ??= by;
  }

  #runsUnseen(file: string, use: HiddenUse, by: Text): void {
    this.#reach.read.add(file);
    // A version manager sources its own plugins on every call. That is reason to run again, and none to give a row away.
    if (!by.isForeign && !this.#reach.doubts.has(file))
      this.#reach.doubts.set(file, { cause: CAUSES[use], by: by.label });
    if (!by.isForeign && use === "blind") this.#reach.hider ??= by;
    this.#bringIn(file, use);
  }

  #bringIn(file: string, use: Use): void {
    const text = this.around.textOf(file);
    // Only shell can be handed to a shell.
    if (!text || (use !== "start" && use !== "blind" && !text.reading.isShell)) return;
    this.texts.add(text);
    this.#values.add(text);
    if (use === "blind") this.blinded.add(text);
  }

  #valuesOf(word: Template, text: Text): string[] {
    return this.#values.of(word, text).map(this.around.inCheckout);
  }
}
