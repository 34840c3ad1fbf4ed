import { describeExit } from "../model/exit.ts";
import { MARK_VARIABLE } from "./leftovers.ts";
import { runToEnd, succeeded } from "./process.ts";
import type { TempRoot } from "./temp-root.ts";

export type Built = { ok: true; output: string } | { ok: false; output: string; ending: string };

const BUILD_TIMEOUT_SEC = 3600;

/** Runs the config's `build` in a tree, with the caller's toolchain. */
export async function buildTree(command: string, root: string, temp: TempRoot, signal?: AbortSignal): Promise<Built> {
  // Inside a git hook these point at the caller's repository, whichever tree is being built.
  const toolchain = Object.entries(process.env).filter(
    ([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name),
  );
  const { exit, output } = await runToEnd({
    argv: ["bash", "-c", command],
    cwd: root,
    env: { ...Object.fromEntries(toolchain), [MARK_VARIABLE]: `${temp.mark}build.` },
    timeoutSec: BUILD_TIMEOUT_SEC,
    signal,
  });
  return succeeded(exit) ? { ok: true, output } : { ok: false, output, ending: describeExit(exit) };
}
