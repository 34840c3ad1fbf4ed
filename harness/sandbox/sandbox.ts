import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { quote } from "shlex";
import type { SandboxPaths } from "../model/check.ts";
import { copyTree } from "../model/copy-tree.ts";
import type { Suite } from "../model/suite.ts";
import { buildEnvironment } from "./environment.ts";
import { removeTree } from "./folders.ts";
import { emptyTmp, type Lane } from "./lane.ts";
import { MARK_VARIABLE, type Ownership } from "./leftovers.ts";
import type { PreparedCheckout } from "./prepare.ts";
import { currentPids } from "./process-table.ts";

export interface Sandbox {
  paths: SandboxPaths;
  ownership: Ownership;
  /** Every process of the check is to be launched with it. */
  confinement?: Lane;
  /** What has to wait until the check's processes are stopped. */
  afterwards: (() => unknown)[];
  remove(): void;
}

const GIT_CONFIG = "[init]\n\tdefaultBranch = main\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n";
let sandboxesMade = 0;

export function makeSandbox(prepared: PreparedCheckout, lane?: Lane): Sandbox {
  const { suite, temp } = prepared;
  const id = String(++sandboxesMade);
  const dir = join((lane ?? temp).dir, id);
  const sockets = join((lane ?? temp).sockets, id);
  if (lane) emptyTmp(lane);
  const folders = { home: `${dir}/home`, userHome: `${dir}/user`, tmp: `${dir}/tmp`, keep: `${dir}/keep` };
  // tmux falls back to the user's own socket folder when TMUX_TMPDIR does not exist.
  for (const folder of new Set([dir, sockets, ...Object.values(folders)])) mkdirSync(folder, { mode: 0o700 });
  furnishHome(folders.home, suite);

  const paths = { root: suite.checkout, dir, ...folders, standIns: `${dir}/stand-ins` };
  const mark = `${temp.mark}${id}.`;
  const env = buildEnvironment(paths, suite.config, {
    PATH: [paths.standIns, ...prepared.path].join(delimiter),
    SHELL: prepared.bash,
    TMUX_TMPDIR: sockets,
    [MARK_VARIABLE]: mark,
  });
  writeFileSync(`${folders.userHome}/.gitconfig`, GIT_CONFIG);
  // A login shell, as tmux starts one, resets PATH and would find the real programs behind the stand-ins.
  writeFileSync(`${folders.userHome}/.profile`, `export PATH=${quote(env.PATH ?? "")}\n`);
  return {
    paths: { ...paths, env },
    ownership: { mark, dir, older: currentPids() },
    confinement: lane,
    afterwards: [],
    remove: () => new Set([dir, sockets]).forEach(removeTree),
  };
}

/** Gives a home the folders and files that the config asks for. A file the checkout lacks is left out. */
function furnishHome(home: string, { config, checkout }: Pick<Suite, "config" | "checkout">): void {
  for (const name of config.home.dirs) mkdirSync(join(home, name), { recursive: true });
  for (const name of config.home.copy) {
    if (!existsSync(join(checkout, name))) continue;
    // A copied link would lead a check's writes back out of the home.
    copyTree(join(checkout, name), join(home, name), { links: "follow" });
  }
}
