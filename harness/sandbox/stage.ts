import { cpSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { quote, join as shellLine } from "shlex";
import type { Place } from "../model/check.ts";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { buildEnvironment, callerPath } from "./environment.ts";
import { MARK_VARIABLE, type Ownership } from "./leftovers.ts";
import { findProgram, standInFolders, standInNames } from "./needs.ts";
import { currentPids } from "./process-table.ts";
import { removeTree, type Scratch } from "./scratch.ts";

/** What all the checks of one tree share. */
export interface Stage {
  suite: Suite;
  scratch: Scratch;
  bash: string;
  path: string[];
  /** The folder on PATH with a script for each command and tool. */
  shims: string;
  /** The config's commands, with the checkout's files made absolute. */
  commands: Record<string, string[]>;
  standIns: string[];
}

export interface Sandbox {
  place: Place;
  ownership: Ownership;
  /** What has to wait until the check's processes are stopped. */
  afterwards: (() => unknown)[];
  remove(): void;
}

const GIT_CONFIG = "[init]\n\tdefaultBranch = main\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n";
let sandboxesMade = 0;

/** Call it after the build, whose output the config's commands may name. */
export function makeStage(suite: Suite, scratch: Scratch): Stage {
  const bash = findProgram("bash");
  if (!bash) throw new Refusal("bash is not on PATH, and checks cannot run without it");
  const commands = Object.fromEntries(
    Object.entries(suite.config.commands).map(([name, argv]) => [name, locateCommand(argv, suite.checkout)]),
  );
  const shims = mkdtempSync(join(scratch.dir, "commands-"));
  for (const [name, argv] of Object.entries({ ...suite.profile.tools, ...commands })) {
    writeFileSync(join(shims, name), `#!${bash}\nexec ${shellLine(argv)} "$@"\n`, { mode: 0o755 });
  }
  const path = [...standInFolders(suite), shims, ...callerPath()];
  return { suite, scratch, bash, path, shims, commands, standIns: standInNames(suite) };
}

/**
 * A command is written relative to the checkout and run from a home. So its program, and each
 * argument that looks like a path and is one there, is made absolute. A plain word stays a word.
 */
export function locateCommand(argv: readonly string[], root: string): string[] {
  return argv.map((written, index) => {
    const word = written.replace(/\$\{VERIFY_ROOT\}/g, () => root);
    if (isAbsolute(word)) return word;
    if (index === 0 && word.includes("/")) return join(root, word);
    const program = index === 0 ? findProgram(word) : undefined;
    const looksLikePath = index === 0 || /[./]/.test(word);
    return program ?? (looksLikePath && existsSync(join(root, word)) ? join(root, word) : word);
  });
}

export function makeSandbox(stage: Stage): Sandbox {
  const { suite, scratch } = stage;
  const id = String(++sandboxesMade);
  const dir = join(scratch.dir, id);
  const sockets = join(scratch.sockets, id);
  const folders = { home: `${dir}/home`, userHome: `${dir}/user`, tmp: `${dir}/tmp`, keep: `${dir}/keep` };
  // tmux falls back to the user's own socket folder when TMUX_TMPDIR does not exist.
  for (const folder of new Set([dir, sockets, ...Object.values(folders)])) mkdirSync(folder, { mode: 0o700 });
  furnishHome(folders.home, suite);

  const paths = { root: suite.checkout, dir, ...folders, standIns: `${dir}/stand-ins` };
  const mark = `${scratch.mark}${id}.`;
  const env = buildEnvironment(paths, suite.config, {
    PATH: [paths.standIns, ...stage.path].join(delimiter),
    SHELL: stage.bash,
    TMUX_TMPDIR: sockets,
    [MARK_VARIABLE]: mark,
    ...(suite.legacy ? { [suite.legacy.keepVariable]: folders.keep } : {}),
  });
  writeFileSync(`${folders.userHome}/.gitconfig`, GIT_CONFIG);
  // A login shell, as tmux starts one, resets PATH and would find the real programs behind the stand-ins.
  writeFileSync(`${folders.userHome}/.profile`, `export PATH=${quote(env.PATH ?? "")}\n`);
  return {
    place: { ...paths, env },
    ownership: { mark, dir, older: currentPids() },
    afterwards: [],
    remove: () => new Set([dir, sockets]).forEach(removeTree),
  };
}

/** Gives a home the folders and files that the config asks for. A file the checkout lacks is left out. */
function furnishHome(home: string, { config, checkout }: Pick<Suite, "config" | "checkout">): void {
  for (const name of config.home.dirs) mkdirSync(join(home, name), { recursive: true });
  for (const name of config.home.copy) {
    if (!existsSync(join(checkout, name))) continue;
    mkdirSync(dirname(join(home, name)), { recursive: true });
    // A copied link would lead a check's writes back out of the home.
    cpSync(join(checkout, name), join(home, name), { recursive: true, dereference: true });
  }
}
