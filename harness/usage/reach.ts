import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { LIMITS } from "../model/limits.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { findScripts } from "../suite/entry-points.ts";
import { type Reading, readScript } from "./script-text.ts";
import { isExecutable } from "./survey.ts";
import { suitePathsIn } from "./used.ts";

export interface Start {
  /** The checkout's scripts that were seen to run. */
  scripts: Iterable<string>;
  /** The file of the check. */
  check?: string;
  /** What was given to `bash -c`. */
  inline?: string;
}

export interface Reached {
  /** The checkout's files that ran, or may have. */
  ran: Set<string>;
  /** Those that may have been read as text. */
  read: Set<string>;
  /** The file through which any script may have run unseen. */
  blindedBy?: string;
  /**
   * Given when only the product's own shell scripts hid something: every script that one in play
   * names, and so on. A name that comes from anywhere else, such as from an agent, is not among them.
   */
  named?: Set<string>;
}

const PROGRAM_NAME = /\.(?:sh|bash|zsh|[cm]?[jt]s|py|rb|pl|php)$/;
const SHELL_TEXT = /^#!.*\b(?:ba|da|k|z)?sh\b/;

/** Returns a function that adds, to what was seen to run, what that can use unseen. Each file is read once. */
export function reachIn(suite: Suite, survey: Survey): (start: Start) => Reached {
  const isSuites = suitePathsIn(suite, survey);
  const programs = [...survey.checkout].flatMap(([path, hash]) => {
    const isProgram = isExecutable(hash) || hash.startsWith("120000") || PROGRAM_NAME.test(path);
    return isProgram && !isSuites(path) ? path : [];
  });
  const support = [...survey.suite.keys()].filter((path) => !/\.verify\.(sh|ts)$|\.json$/.test(path));
  const [programsByName, supportByName] = [byName(programs), byName(support)];
  const isSeenWhenRun = (path: string): boolean =>
    survey.watched.has(path) && isExecutable(survey.checkout.get(path) ?? "");

  const linksOf = (reading: Reading | undefined): Links => {
    if (!reading) return { ran: [], read: [], support: [], blinds: false, named: () => [] };
    const matching = (patterns: RegExp[], paths: Iterable<string>): string[] =>
      patterns.length === 0 ? [] : [...paths].filter((path) => patterns.some((pattern) => pattern.test(`/${path}`)));
    return {
      ran: [
        ...matching(reading.sources, programs),
        ...programsByName(reading.runs),
        ...programsByName(reading.words).filter((path) => !isSeenWhenRun(path)),
      ],
      read: [...programsByName(reading.reads), ...matching(reading.loops, programs)],
      support: [...supportByName(reading.words), ...matching(reading.sources, support)],
      blinds: reading.blinds,
      named: () => [
        ...programsByName(reading.words),
        ...matching([...reading.computed, ...reading.loops, ...reading.sources], programs),
      ],
    };
  };
  const known = new Map<string, Links>();
  const linksOfFile = (file: string, ours: boolean): Links => {
    const links = known.get(file) ?? linksOf(readFile(file, ours));
    known.set(file, links);
    return links;
  };

  // Whether these ran cannot be seen, so every check is taken to have run them.
  const { commands, build = "", agent } = suite.config;
  const configured = [
    build,
    ...[...Object.values(commands), typeof agent === "string" ? [] : agent.command].map((argv) => argv.join(" ")),
  ];
  const config = linksOf(readScript(configured.join("\n"), { shell: true }));
  const always = [
    ...[...findScripts(suite).values()].filter((path) => !survey.watched.has(path)),
    ...programsByName(readScript(build, { shell: true }).words),
  ];

  return ({ scripts, check, inline }) => {
    const reached: Reached = { ran: new Set([...scripts, ...always]), read: new Set() };
    const ours = new Set(check ? [check] : []);
    const followed: Links[] = [];
    let isTraceable = true;
    const follow = (name: string, links: Links): void => {
      followed.push(links);
      isTraceable &&= !links.blinds || survey.watched.has(name);
      for (const path of links.ran) reached.ran.add(path);
      for (const path of links.read) reached.read.add(path);
      if (links.blinds) reached.blindedBy ??= name;
    };
    follow("the config", config);
    if (inline) follow("a command given to bash -c", linksOf(readScript(inline, { shell: true, withArguments: true })));
    for (const file of ours) {
      const links = linksOfFile(file, true);
      follow(basename(file), links);
      for (const path of links.support) ours.add(join(suite.configDir, path));
    }
    for (const path of reached.ran) follow(path, linksOfFile(join(suite.checkout, path), false));
    if (!reached.blindedBy || !isTraceable) return reached;
    const named = new Set([...reached.ran, ...followed.flatMap((links) => links.named())]);
    for (const path of named)
      for (const next of linksOfFile(join(suite.checkout, path), false).named()) named.add(next);
    return { ...reached, named };
  };
}

interface Links {
  ran: string[];
  read: string[];
  /** The suite's own files. */
  support: string[];
  blinds: boolean;
  named(): string[];
}

function readFile(file: string, ours: boolean): Reading | undefined {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile() || stat.size > LIMITS.outputBytes) return undefined;
  const text = readFileSync(file, "utf8");
  const shell = text.startsWith("#!") ? SHELL_TEXT.test(text) : /\.(?:sh|bash|zsh)$|\/[^./]+$/.test(file);
  return text.includes("\0") ? undefined : readScript(text, { shell, ours });
}

function byName(paths: readonly string[]): (names: Iterable<string>) => string[] {
  const index = new Map<string, string[]>();
  for (const path of paths) {
    // A name with a space in it is known by its last word.
    const name = /[\w\x80-\uffff.+-]*$/.exec(basename(path))?.[0] ?? "";
    index.get(name)?.push(path) ?? index.set(name, [path]);
  }
  return (names) => [...names].flatMap((name) => index.get(name) ?? []);
}
