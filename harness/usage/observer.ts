import { basename, join, relative } from "node:path";
import { join as shellLine } from "shlex";
import type { SandboxPaths } from "../model/check.ts";
import { customAgent } from "../model/config.ts";
import { type Help, splitSubcommand } from "../model/help.ts";
import type { Inputs } from "../model/inputs.ts";
import { lazily, once } from "../model/once.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Doubt, ScriptState } from "../model/script-state.ts";
import type { Sighting } from "../model/sighting.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { findScripts, findTools, type Tool } from "../suite/entry-points.ts";
import { asPattern } from "./file-index.ts";
import { neighboursUsed } from "./neighbours.ts";
import type { Reach } from "./reach.ts";
import { findReach } from "./reach.ts";
import { languageOf, readingOf } from "./read-text.ts";
import { Scripts } from "./scripts.ts";
import type { Starts } from "./starts.ts";
import { identifyStarts, realPathOf } from "./starts.ts";
import type { Observed } from "./states.ts";
import { entryPointState } from "./states.ts";
import { subcommandStates } from "./subcommands.ts";
import type { Text } from "./values.ts";

/** What one attempt at a check left behind to tell what it ran. */
export interface AttemptNotes {
  feature: Feature;
  paths: SandboxPaths;
  /** Absent when the hook does not work, or its notes are lost. */
  sighting: Sighting | undefined;
  /** The private copies of the checkout. */
  copies: readonly string[];
  /** It ran a product's own tests. */
  hasTests: boolean;
  /** What a TypeScript or Markdown check ran and read, as lines of shell. Absent when there was more than is kept. */
  lines: readonly string[] | undefined;
  /** The config's commands, with the checkout's files made absolute, and whether a path is the script for one. */
  commands: Record<string, string[]>;
  isShim(path: string): boolean;
}

export interface CheckUsage
  extends Pick<FeatureResult, "ran" | "started" | "subcommands">,
    Pick<Inputs, "globs" | "names"> {
  /** Undefined for a name that is no entry point. */
  stateOf(entryPoint: string): ScriptState | undefined;
  /** Why a script, by its path in the checkout, may have run in a shell that does not read the hook. */
  hiddenFrom(path: string): Doubt | undefined;
  /** By what follows `sub:`. Undefined where the tool is no entry point. */
  subcommandStateOf(target: string): ScriptState | undefined;
  /** Other features' files that it named, and the files that it used from beside the checkout. From the checkout. */
  borrowed: string[];
  /** What can start a script out of sight. */
  hider?: string;
}

/** Says, for the checks of one tree, what each ran and what else it may have used. */
export class Observer {
  /** The real path of each entry point that is a script. */
  readonly #entryPoints: Map<string, string>;
  /** Those entry points, and the config's commands. */
  readonly #names: Set<string>;
  readonly #tools: () => Map<string, Tool>;
  readonly #settings: string;
  readonly #scripts: Scripts;

  constructor(
    private readonly suite: Suite,
    readonly survey: Survey,
  ) {
    const files = [...findScripts(suite)].map(([name, path]) => [name, join(suite.checkout, path)] as const);
    this.#entryPoints = new Map(files.map(([name, file]) => [name, realPathOf(file) ?? file]));
    this.#names = new Set([...this.#entryPoints.keys(), ...Object.keys(suite.config.commands)]);
    this.#tools = lazily(() => findTools(suite));
    // A variable may hand a script to a program.
    this.#settings = Object.entries(suite.config.env.set)
      .map(([name, value]) => `${name}="${value.replace(/["`\\]/g, "\\$&")}"`)
      .join("\n");
    this.#scripts = new Scripts(suite, survey, [...this.#entryPoints.values()]);
  }

  usageOf(notes: AttemptNotes): CheckUsage {
    const { sighting } = notes;
    if (!sighting || missesOwnStart(sighting, notes.feature)) {
      const state = { state: "not observed", cause: "no hook" } as const;
      return {
        stateOf: (name) => (this.#names.has(name) ? state : undefined),
        subcommandStateOf: () => state,
        hiddenFrom: () => state,
        globs: [],
        names: [],
        borrowed: [],
      };
    }
    const observed = this.#observe(notes, sighting);
    const files = this.#filesUsed(observed, notes);
    const stateOf = (name: string): ScriptState | undefined =>
      this.#names.has(name) ? entryPointState(name, this.#entryPoints.get(name), observed) : undefined;
    return {
      stateOf,
      hiddenFrom: (path) => {
        const doubt = observed.reach.doubts.get(join(this.suite.checkout, path));
        return doubt && doubt.cause !== "sourced" ? doubt : observed.doubtOfAll;
      },
      started: [...this.#names].filter((name) => stateOf(name)?.state === "ran"),
      ...this.#subcommandsIn(observed),
      hider: (observed.reach.hidesAll ?? observed.reach.hider)?.label,
      ...files,
      borrowed: [...files.borrowed, ...this.#neighbours(observed, notes)],
    };
  }

  #subcommandsIn(observed: Observed): Pick<CheckUsage, "subcommands" | "subcommandStateOf"> {
    const { helps } = this.suite;
    const statesBy = (tool: string, help: Help): ((name: string) => ScriptState) | undefined => {
      const { name } = this.#tools().get(tool) ?? {};
      if (name === undefined) return undefined;
      return subcommandStates({ name, file: this.#entryPoints.get(name), help }, observed);
    };
    const statesOf = once((tool) => {
      const answer = helps?.get(tool);
      return answer?.kind === "read" ? statesBy(tool, answer) : undefined;
    });
    const subcommandStateOf = (target: string): ScriptState | undefined => {
      const { tool, name } = splitSubcommand(target);
      // Without the tool's help, the row's own word is all that is known of it.
      const subcommands = [{ name, aliases: [], description: "" }];
      return (statesOf(tool) ?? statesBy(tool, { subcommands, options: new Map(), hasLeadingOperands: false }))?.(name);
    };
    const listed = [...(helps ?? [])].flatMap(([tool, answer]) =>
      answer.kind === "read" ? answer.subcommands.map(({ name }) => `${tool}/${name}`) : [],
    );
    const subcommands = helps && listed.filter((target) => subcommandStateOf(target)?.state === "ran");
    return { subcommands, subcommandStateOf };
  }

  /** First what bash was seen to start, and then what those scripts may have done besides. */
  #observe(notes: AttemptNotes, sighting: Sighting): Observed {
    const { feature, paths, copies, commands, isShim } = notes;
    const inCheckout = (path: string): string => {
      const copy = copies.find((root) => path === root || path.startsWith(`${root}/`));
      return copy ? this.suite.checkout + path.slice(copy.length) : path;
    };
    const starts = identifyStarts(sighting, this.#scripts, paths.dir, inCheckout);
    const { index, textOf, referencesOf, isSeenWhenStarted } = this.#scripts;
    const around = { index, textOf, referencesOf, isSeenWhenStarted, inCheckout, env: paths.env };
    const reach = findReach(this.#firstTexts(notes, sighting, starts), around);
    const doubtOfAll = this.#doubtOfAll(reach);
    return { suite: this.suite, feature, starts, reach, commands, isShim, doubtOfAll, hasTests: notes.hasTests };
  }

  #neighbours({ starts, reach }: Observed, { paths, copies }: AttemptNotes): string[] {
    const { textOf } = this.#scripts;
    return neighboursUsed(this.suite, {
      ...paths,
      copies,
      textOf,
      started: starts.texts,
      called: new Set(starts.called.keys()),
      texts: reach.texts,
    });
  }

  #doubtOfAll({ hidesAll }: Reach): Doubt | undefined {
    const { set, pass } = this.suite.config.env;
    if ("BASH_ENV" in set || (pass.includes("BASH_ENV") && "BASH_ENV" in process.env)) return { cause: "own hook" };
    return hidesAll && { cause: "hook dropped", by: hidesAll.label };
  }

  /** Without `ran`, any script may have been used. */
  #filesUsed(
    { feature, starts, reach, doubtOfAll }: Observed,
    { lines, hasTests }: AttemptNotes,
  ): Pick<CheckUsage, "ran" | "borrowed" | "globs" | "names"> {
    const { checkout } = this.suite;
    const used = [...new Set([...starts.ran, ...starts.imitated, ...starts.gone.keys(), ...reach.read])];
    const fromCheckout = (files: string[]): string[] => files.map((file) => relative(checkout, file)).sort();
    const borrowed = fromCheckout(used.filter((file) => this.#scripts.ofOneFeature.has(file) && file !== feature.file));
    // An agent can ask for a script that no file names, and a test runner can load one.
    const usesAll = doubtOfAll || hasTests || reach.usesAll || !lines || (reach.hider && feature.grade === "session");
    if (usesAll) return { borrowed, globs: [], names: [] };
    return {
      ran: fromCheckout(used.filter((file) => this.#scripts.isWatched(file))),
      borrowed,
      globs: asPatterns(reach.globs, checkout),
      names: asPatterns(reach.names, checkout),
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
    const agent = customAgent(this.suite.config.agent);
    const texts = [
      ...[feature.file, ...unseen].map((file) => (/\.(json|md)$/.test(file) ? undefined : this.#scripts.textOf(file))),
      shell("the config's env.set", this.#settings, false),
      feature.grade === "session" && agent ? shell("the config's agent", shellLine(agent.command), false) : undefined,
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

/** A shell check is itself a start, so its notes test the hook once more. */
function missesOwnStart({ starts, inline }: Sighting, feature: Feature): boolean {
  return languageOf(feature.file, "") === "shell" && starts.length + inline.length === 0;
}

function asPatterns(values: ReadonlySet<string>, checkout: string): string[] {
  const isFolder = (value: string): boolean => value.startsWith("/") && value.endsWith("/");
  return [...values].map((value) => asPattern(value, checkout) + (isFolder(value) ? "/" : "")).sort();
}
