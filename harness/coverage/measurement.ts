import { existsSync } from "node:fs";
import { basename, isAbsolute, join, relative, resolve } from "node:path";
import type { Redactor } from "../evidence/redact.ts";
import type { SandboxPaths } from "../model/check.ts";
import type { Coverage, MeasuredFile } from "../model/coverage.ts";
import { countMarks, MARKS } from "../model/coverage.ts";
import { once } from "../model/once.ts";
import { isWithin } from "../model/paths.ts";
import { describeDoubt } from "../model/script-state.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { findScripts } from "../suite/entry-points.ts";
import type { CheckUsage } from "../usage/observer.ts";
import { contentOf } from "../usage/scripts.ts";
import { realPathOf } from "../usage/starts.ts";
import type { CommandNote } from "./listener.ts";
import { listenToCommands } from "./listener.ts";
import { matcherFor } from "./match.ts";
import type { ProductScript } from "./product-scripts.ts";
import { productScripts, readProductScript, whyUnheard } from "./product-scripts.ts";
import type { ScriptCommand, ScriptCommands } from "./script-commands.ts";

/** Gathers, over the checks of one tree, which of its commands ran. Paths are from the checkout. */
export class Measurement {
  readonly paths: ReadonlySet<string>;
  readonly #entryPoints: Map<string, string>;
  /** The features that ran each command. */
  readonly #ran = new Map<ScriptCommand, Set<string>>();
  readonly #unsure = new Set<ScriptCommand>();
  readonly #doubts = new Map<string, string>();
  /** Scripts that ended their own measurement. */
  readonly #stopped = new Set<string>();

  constructor(
    private readonly suite: Suite,
    survey: Survey,
  ) {
    this.paths = new Set(productScripts(suite, survey));
    const inCheckout = (path: string): string =>
      relative(suite.checkout, realPathOf(join(suite.checkout, path)) ?? path);
    this.#entryPoints = new Map([...findScripts(suite)].map(([name, path]) => [inCheckout(path), name]));
  }

  readonly scriptAt: (path: string) => ProductScript = once((path) =>
    readProductScript(join(this.suite.checkout, path)),
  );

  readonly #matcherAt = once((path) => {
    const script = this.scriptAt(path);
    return "commands" in script ? matcherFor(script.commands) : undefined;
  });

  /** Its name after `bin:`. */
  entryPointAt(path: string): string | undefined {
    return this.#entryPoints.get(path);
  }

  featuresThatRan(command: ScriptCommand): string[] {
    return [...(this.#ran.get(command) ?? [])];
  }

  /** Starts to listen to a check. Call what it returns once the check is over, and before its folders go. */
  listen(feature: string, { dir }: SandboxPaths): (usage: CheckUsage | undefined) => void {
    const stop = listenToCommands(dir);
    return (usage) => {
      const notes = stop();
      if (!notes || !usage) this.#doubt(this.paths, `the notes of ${feature} were lost`);
      if (!notes || !usage) return;
      // A library's functions keep the path by which it was sourced, wherever the script has gone since.
      const visited = new Set(notes.flatMap(({ folders }) => folders));
      const pathOf = once((key) => this.#pathOf([...key.split("\0"), ...visited], dir));
      for (const note of notes) {
        const path = pathOf([note.file, ...note.folders].join("\0"));
        if (note.kind === "ran") this.#count(feature, path, note);
        else this.#goBlind(path, note, usage);
      }
      for (const path of this.paths) {
        const doubt = usage.hiddenFrom(path);
        if (doubt) this.#doubt([path], describeDoubt(doubt));
      }
    };
  }

  /** `changed` are the files that changed while the checks ran. */
  coverage(redactor: Redactor, changed: readonly string[] = []): Coverage {
    const files = new Map<string, MeasuredFile>();
    const notMeasurable = new Map<string, string>();
    for (const path of this.paths) {
      const script = changed.includes(path) ? { why: "it changed during the run" } : this.scriptAt(path);
      const file = "commands" in script ? this.#measured(path, script.commands, redactor) : undefined;
      const isBlind = file?.ran === 0 && file.commands > 0 && (file.doubt !== undefined || file.notMeasurable > 0);
      if (file && !isBlind) files.set(path, file);
      else
        notMeasurable.set(
          path,
          redactor.text("why" in script ? script.why : (file?.doubt ?? "its notes fit no command")),
        );
    }
    return { files: Object.fromEntries(files), notMeasurable: Object.fromEntries(notMeasurable) };
  }

  #measured(path: string, { counted, script }: ScriptCommands, redactor: Redactor): MeasuredFile {
    const markOf = (command: ScriptCommand): string =>
      MARKS[
        this.#ran.has(command)
          ? "ran"
          : this.#unsure.has(command) || this.#stopped.has(path)
            ? "not measurable"
            : "did not run"
      ];
    const doubt = whyUnheard(script.file) ?? this.#doubts.get(path);
    return {
      ...countMarks(counted.map(markOf).join("")),
      doubt: doubt && redactor.text(doubt),
      entryPoint: this.#entryPoints.get(path),
      source: blotted(script.text, redactor),
      spans: counted.map(({ node }) => `${node.pos}-${node.end}`).join(" "),
    };
  }

  #count(feature: string, path: string | undefined, note: CommandNote): void {
    const match = path === undefined ? undefined : this.#matcherAt(path)?.(note);
    if (match?.kind === "ran")
      this.#ran.set(match.command, (this.#ran.get(match.command) ?? new Set<string>()).add(feature));
    else for (const command of match?.commands ?? []) this.#unsure.add(command);
  }

  /** A process that is no longer measured may go on to use any library of its check. */
  #goBlind(path: string | undefined, { kind, file, text }: CommandNote, { ran }: CheckUsage): void {
    const name = path ?? basename(file);
    const why =
      kind === "old"
        ? `${name} ran on bash ${text}, and measuring needs 4.4`
        : `${name} ended the measurement, by a trap or an option of its own`;
    if (path !== undefined) this.#stopped.add(path);
    const libraries = (ran ?? [...this.paths]).filter((one) => !this.#entryPoints.has(one));
    this.#doubt([...libraries, ...(path === undefined ? [] : [path])], why);
  }

  #doubt(paths: Iterable<string>, why: string): void {
    for (const path of paths) if (!this.#doubts.has(path)) this.#doubts.set(path, why);
  }

  /** A script is the checkout's by its real path, or as an unchanged copy inside the check's own folders. */
  #pathOf([file = "", ...folders]: readonly string[], own: string): string | undefined {
    const namesakes = [...this.paths].filter((path) => basename(path) === basename(file));
    const found = (isAbsolute(file) ? [file] : folders.map((folder) => resolve(folder, file))).find((one) =>
      existsSync(one),
    );
    const real = found && realPathOf(found);
    if (!real) {
      this.#doubt(namesakes, describeDoubt({ cause: "gone", by: basename(file) }));
      return undefined;
    }
    const path = relative(this.suite.checkout, real);
    if (this.paths.has(path) || !isWithin(own, real)) return this.paths.has(path) ? path : undefined;
    const content = contentOf(real);
    const isOriginal = (one: string): boolean => content?.equals(this.#contentAt(one) ?? Buffer.alloc(0)) === true;
    return namesakes.find(isOriginal) ?? [...this.paths].find(isOriginal);
  }

  readonly #contentAt = once((path) => contentOf(join(this.suite.checkout, path)));
}

/** Every position stays what it was. */
function blotted(text: string, redactor: Redactor): string {
  const redacted = redactor.text(text);
  if (redacted === text) return text;
  const clean = new Set(redacted.split("\n"));
  return text.replace(/[^\n]+/g, (line) => (clean.has(line) ? line : "*".repeat(line.length)));
}
