import { basename, join, relative } from "node:path";
import { join as shellLine } from "shlex";
import type { SandboxPaths } from "../model/check.ts";
import type { Inputs } from "../model/inputs.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Doubt, ScriptState, Sighting } from "../model/sighting.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { findScripts } from "../suite/entry-points.ts";
import { asPattern } from "./file-index.ts";
import { findReach } from "./reach.ts";
import { languageOf, readingOf } from "./read-text.ts";
import { Scripts } from "./scripts.ts";
import { endsInName } from "./shell-words.ts";
import type { Starts } from "./starts.ts";
import { identifyStarts, realPathOf } from "./starts.ts";
import { entryPointState } from "./states.ts";
import type { Text } from "./values.ts";

/** What one attempt at a check left behind to tell what it ran. */
export interface AttemptNotes {
  feature: Feature;
  paths: SandboxPaths;
  /** Absent when the hook does not work, or its notes are lost. */
  sighting: Sighting | undefined;
  /** The private copies of the checkout. */
  copies: readonly string[];
  /** What a TypeScript check ran and read, as lines of shell. Absent when there was more than is kept. */
  lines: readonly string[] | undefined;
  /** The config's commands, with the checkout's files made absolute, and whether a path is the script for one. */
  commands: Record<string, string[]>;
  isShim(path: string): boolean;
}

export interface CheckUsage extends Pick<FeatureResult, "ran" | "started">, Pick<Inputs, "globs" | "names"> {
  /** Undefined for a name that is no entry point. */
  stateOf(entryPoint: string): ScriptState | undefined;
  /** Other features' files that it named, from the checkout. */
  borrowed: string[];
  /** What can start a script out of sight. */
  hider?: string;
}

/** Says, for the checks of one tree, what each ran and what else it may have used. */
export class Observer {
  readonly #entryPoints: Map<string, string>;
  readonly #settings: string;
  readonly #scripts: Scripts;

  constructor(
    private readonly suite: Suite,
    readonly survey: Survey,
  ) {
    const files = [...findScripts(suite)].map(([name, path]) => [name, join(suite.checkout, path)] as const);
    this.#entryPoints = new Map(files.map(([name, file]) => [name, realPathOf(file) ?? file]));
    // A variable may hand a script to a program.
    this.#settings = Object.entries(suite.config.env.set)
      .map(([name, value]) => `${name}="${value.replace(/["`\\]/g, "\\$&")}"`)
      .join("\n");
    this.#scripts = new Scripts(suite, survey, [...this.#entryPoints.values()]);
  }

  usageOf(notes: AttemptNotes): CheckUsage {
    const { feature, paths, sighting, copies } = notes;
    const { checkout, config } = this.suite;
    const isEntryPoint = (name: string): boolean => this.#entryPoints.has(name) || Object.hasOwn(config.commands, name);
    // A shell check is itself a start, so its notes test the hook once more.
    const isSound =
      sighting && (languageOf(feature.file, "") !== "shell" || sighting.starts.length + sighting.inline.length > 0);
    if (!isSound) {
      const state: ScriptState = { state: "not observed", cause: "no hook" };
      return { stateOf: (name) => (isEntryPoint(name) ? state : undefined), globs: [], names: [], borrowed: [] };
    }
    const inCheckout = (path: string): string => {
      const copy = copies.find((root) => path === root || path.startsWith(`${root}/`));
      return copy ? checkout + path.slice(copy.length) : path;
    };
    const scripts = this.#scripts;
    const starts = identifyStarts(sighting, scripts, paths.dir, inCheckout);
    const { index, textOf, referencesOf, isSeenWhenStarted } = scripts;
    const reach = findReach(this.#firstTexts(notes, sighting, starts), {
      index,
      textOf,
      referencesOf,
      isSeenWhenStarted,
      inCheckout,
      env: paths.env,
    });

    const hasOwnHook =
      "BASH_ENV" in config.env.set || (config.env.pass.includes("BASH_ENV") && "BASH_ENV" in process.env);
    const doubtOfAll: Doubt | undefined = hasOwnHook
      ? { cause: "own hook" }
      : reach.hidesAll && { cause: "hook dropped", by: reach.hidesAll.label };
    // An agent can ask for a script that no file names.
    const usesAll = doubtOfAll || reach.usesAll || !notes.lines || (reach.hider && feature.grade === "session");
    const used = [...new Set([...starts.ran, ...starts.imitated, ...starts.gone.keys(), ...reach.read])];
    const isSpeltByCheck = (name: string): boolean =>
      [...reach.texts].some(
        ({ isCheck, reading }) => isCheck && reading.references.some(({ word }) => endsInName(word, name)),
      );
    const stateOf = (name: string): ScriptState | undefined =>
      isEntryPoint(name)
        ? entryPointState(name, this.#entryPoints.get(name), {
            ...notes,
            starts,
            reach,
            doubtOfAll,
            isSpeltByCheck,
            suite: this.suite,
          })
        : undefined;
    const fromCheckout = (files: string[]): string[] => files.map((file) => relative(checkout, file)).sort();
    const asPatterns = (values: Set<string>): string[] =>
      [...values]
        .map((value) => asPattern(value, checkout) + (value.startsWith("/") && value.endsWith("/") ? "/" : ""))
        .sort();
    return {
      stateOf,
      ran: usesAll ? undefined : fromCheckout(used.filter((file) => scripts.isWatched(file))),
      started: [...new Set([...this.#entryPoints.keys(), ...Object.keys(config.commands)])].filter(
        (name) => stateOf(name)?.state === "ran",
      ),
      borrowed: fromCheckout(used.filter((file) => scripts.ofOneFeature.has(file) && file !== feature.file)),
      globs: usesAll ? [] : asPatterns(reach.globs),
      names: usesAll ? [] : asPatterns(reach.names),
      hider: (reach.hidesAll ?? reach.hider)?.label,
    };
  }

  /** The check, and all that bash was seen to run for it. */
  #firstTexts(
    { feature, lines = [] }: AttemptNotes,
    { inline, wasPiped }: Sighting,
    starts: Starts,
  ): Map<Text, readonly string[]> {
    const shell = (label: string, source: string, isCheck: boolean): Text => ({
      label,
      isCheck,
      reading: readingOf(source, { language: "shell", isCheck }),
    });
    // An agent may start any entry point, and only bash would tell.
    const unseen =
      feature.grade === "session"
        ? [...this.#entryPoints.values()].filter((file) => !this.#scripts.isWatched(file))
        : [];
    const { agent } = this.suite.config;
    const texts = [
      ...[feature.file, ...unseen].map((file) => (file.endsWith(".json") ? undefined : this.#scripts.textOf(file))),
      shell("the config's env.set", this.#settings, false),
      feature.grade === "session" && typeof agent !== "string"
        ? shell("the config's agent", shellLine(agent.command), false)
        : undefined,
      lines.length > 0 ? shell(basename(feature.file), lines.join("\n"), true) : undefined,
      wasPiped ? shell("a bash that read from a pipe", 'sh "$1"', false) : undefined,
    ];
    const started = new Map<Text, readonly string[]>(starts.texts);
    for (const text of texts) if (text && !started.has(text)) started.set(text, []);
    const commands = new Map<string, string[]>();
    for (const { command, args } of inline)
      commands.set(command, [...new Set([...(commands.get(command) ?? []), ...args])]);
    for (const [command, args] of commands)
      started.set({ ...shell("a command given to bash -c", command, false), isInline: true }, args);
    return started;
  }
}
