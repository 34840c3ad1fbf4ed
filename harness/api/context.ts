import { accessSync, constants, existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { CheckEvent, SandboxPaths } from "../model/check.ts";
import { copyTree } from "../model/copy-tree.ts";
import { freshFolder } from "../sandbox/folders.ts";
import { callSiteOf } from "./call-site.ts";
import { type ClaimBuilder, makeClaim } from "./claim.ts";
import type { ClaimBook } from "./claim-book.ts";
import { type Background, describeRan, makeRunner, type Ran, type Runner } from "./commands.ts";
import { unwatched } from "./file-use.ts";
import { POLL_MS } from "./judging.ts";
import { type GitIn, makeRepo, openRepo, type Repo, type RepoOptions, writeText } from "./repo.ts";
import { type Server, startServer } from "./server.ts";
import { type SessionApi, sessionApi } from "./session.ts";
import { AssertionLost, CheckSkipped, CheckStopped } from "./stops.ts";
import { readTestsCall, runTests, type Tests } from "./tests.ts";

/** What a check is given. Relative paths are relative to the home. */
export interface Check extends Runner, SessionApi {
  /** The checkout. Never write there: use `privateCopy`. */
  root: string;
  home: string;
  /** The check's `HOME`. */
  userHome: string;
  tmp: string;
  /** The environment of every later command. Change it freely. */
  env: Record<string, string>;

  /** One claim in plain language, and the rows it bears on. */
  claim(text: string, rows?: string[]): ClaimBuilder;
  /** For set-up, which is no claim: stops the check unless the command exits 0. */
  must(command: Ran | Promise<Ran>): Promise<Ran>;
  /** For set-up: waits until the probe returns something truthy, and stops the check at the deadline. */
  waitFor<T>(what: string, probe: () => T | Promise<T>, seconds?: number): Promise<NonNullable<Exclude<T, false>>>;
  skip(reason: string): never;
  tests: Tests;
  /** Starts a command on a free port, which is also in its `PORT`, and waits until it listens. The check's end stops it. */
  startServer(start: (port: string) => Background): Promise<Server>;

  path(...parts: string[]): string;
  read(path: string): string;
  /** Makes the folders above it, and returns the absolute path. Text that starts with `#!` is made executable. */
  write(path: string, text: string): string;
  exists(path: string): boolean;
  /** The sorted names in a folder. */
  list(path: string): string[];

  /** Makes a git repository on `main` with one commit. */
  repo(path: string, options?: RepoOptions): Promise<Repo>;
  /** A repository or worktree that is already there. */
  repoAt(path: string): Repo;
  /** Puts a script first on PATH under this name, and names it in the transcript. Without a `#!` line it is bash. */
  standIn(name: string, script: string): string;
  /** Names in the transcript a stand-in that is not a program on PATH, such as a server on loopback. */
  declareStandIn(name: string): void;
  /** A standalone copy of the checkout: on `main`, uncommitted work included, with a local origin. Not built. */
  privateCopy(): Promise<string>;

  /** Copies a file or folder, as it is now, into the evidence. */
  keep(path: string, name?: string): void;
  note(text: string): void;
  /** Runs when the check ends, however it ends, last registered first. */
  defer(cleanUp: () => unknown): void;
}

export interface Wiring {
  paths: SandboxPaths;
  commands: Record<string, string[]>;
  scripts: Record<string, string>;
  isVerbose: boolean;
  /** The rows of claims that name none. */
  proves: readonly string[];
  claims: ClaimBook;
  emit(event: CheckEvent): void;
  ask(request: unknown): Promise<unknown>;
}

const DEFAULT_WAIT_SEC = 30;

export interface OpenCheck {
  check: Check;
  /** Waits for the claims that are being judged, and fails those that never were. */
  settle(): Promise<void>;
  /** Runs the deferred steps and stops what was started. */
  cleanUp(): Promise<void>;
}

export function makeCheck({ paths, commands, scripts, isVerbose, proves, claims, emit, ask }: Wiring): OpenCheck {
  const running = new Set<Background>();
  const open = new Set<() => Promise<unknown>>();
  const deferred: (() => unknown)[] = [];
  const runner = makeRunner({ paths, commands, scripts, isVerbose, emit, running, told: { characters: 0 } });
  const path = (...parts: string[]): string => resolve(paths.home, ...parts);
  let lastPath: string | undefined;
  const folderFor = (purpose: string): string => freshFolder(paths.dir, purpose);
  const must = async (command: Ran | Promise<Ran>): Promise<Ran> => {
    const ran = await command;
    if (ran.status !== 0) throw new CheckStopped(`set-up failed: ${describeRan(ran)}`);
    return ran;
  };
  const git: GitIn = async (dir, ...args) =>
    (await must(runner.run("git", "-C", dir, ...args))).stdout.replace(/\n$/, "");
  const write = (file: string, text: string): string => {
    writeText(path(file), text, text.startsWith("#!") ? 0o755 : undefined);
    return path(file);
  };

  const awaited = <T>(what: string, work: Promise<T>): Promise<T> => {
    const settle = async (): Promise<never> => {
      throw new CheckStopped(`it ended while it was still waiting for ${what}; await that`);
    };
    open.add(settle);
    return work.finally(() => open.delete(settle));
  };

  const check: Check = {
    ...runner,
    ...sessionApi(ask),
    root: paths.root,
    home: paths.home,
    userHome: paths.userHome,
    tmp: paths.tmp,
    env: paths.env,
    claim: (text, rows = [], ...more: unknown[]) => {
      if (!Array.isArray(rows) || more.length > 0)
        throw new AssertionLost(
          `the rows of the claim "${text}" must be a list, and its last argument`,
          "chain the conditions after it",
        );
      lastPath = undefined;
      const { begin, lose } = claims;
      return makeClaim(
        { home: paths.home, dir: paths.dir, emit, open, proves, begin, lose, lastPath: () => lastPath },
        text,
        rows,
      );
    },
    must,
    waitFor: (what, probe, seconds) => awaited(what, waitFor(what, probe, seconds)),
    tests: (...given: unknown[]) => {
      const { options, argv } = readTestsCall(given);
      const id = claims.begin(callSiteOf(new Error()));
      return awaited("its tests", runTests({ paths, proves, id, emit }, options, argv));
    },
    startServer: (start) => awaited("its server", startServer(paths.env, start)),
    skip: (reason) => {
      // The check may catch it, and is a skip all the same.
      open.add(() => Promise.reject(new CheckSkipped(reason)));
      throw new CheckSkipped(reason);
    },
    path(...parts) {
      lastPath = path(...parts);
      return lastPath;
    },
    write,
    read: (file) => readFileSync(path(file), "utf8"),
    exists: (file) => existsSync(path(file)),
    list: (dir) => readdirSync(path(dir)).sort(),
    repo: (dir, { files, origin } = {}) =>
      makeRepo(git, path(dir), origin ? join(folderFor("origin"), `${basename(dir)}.git`) : undefined, files),
    repoAt: (dir) => openRepo(git, path(dir)),
    standIn: (name, script) => {
      if (name.includes("/"))
        throw new AssertionLost(`PATH cannot find the stand-in ${name}`, "give a program's bare name");
      emit({ type: "stand-in", name });
      const file = write(
        join(paths.standIns, name),
        script.startsWith("#!") ? script : `#!${paths.env.SHELL}\n${script}\n`,
      );
      // On a disk that runs no programs, the real one would run in its place.
      accessSync(file, constants.X_OK);
      return file;
    },
    declareStandIn: (name) => emit({ type: "stand-in", name }),
    privateCopy: async () => {
      const { makePrivateCopy } = await import("../git/copy.ts");
      const root = await unwatched(() => makePrivateCopy(paths.root, join(folderFor("copy"), basename(paths.root))));
      emit({ type: "copy", root });
      return root;
    },
    keep: (file, name = basename(file)) => {
      if (existsSync(path(file))) copyTree(path(file), join(paths.keep, join("/", name)), { links: "keep" });
      else emit({ type: "note", text: `nothing to keep at ${file}` });
    },
    note: (text) => emit({ type: "note", text }),
    defer: (cleanUp) => void deferred.push(cleanUp),
  };

  const settle = async (): Promise<void> => {
    const ends = await Promise.allSettled([...open].map((judge) => judge()));
    open.clear();
    for (const end of ends) if (end.status === "rejected") throw end.reason;
  };
  const cleanUp = async (): Promise<void> => {
    const failures: unknown[] = [];
    for (const step of deferred.splice(0).reverse())
      await (async () => claims.whileAwaited(step))().catch((error) => failures.push(error));
    await Promise.all([...running].map((command) => command.stop()));
    if (failures.length > 0) throw failures[0];
  };
  return { check, settle, cleanUp };
}

async function waitFor<T>(
  what: string,
  probe: () => T | Promise<T>,
  seconds = DEFAULT_WAIT_SEC,
): Promise<NonNullable<Exclude<T, false>>> {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    const value = await probe();
    if (value) return value as NonNullable<Exclude<T, false>>;
    if (!(performance.now() < deadline)) throw new CheckStopped(`waited ${seconds} s in vain for ${what}`);
    await sleep(POLL_MS);
  }
}
