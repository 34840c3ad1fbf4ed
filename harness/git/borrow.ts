import { execFile } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { repositoryAbove } from "./repository.ts";

/** Gives `copy` a repository that reads the history of the one at `top`, and has no way to write there. */
export async function borrowHistory(top: string, copy: string): Promise<void> {
  mkdirSync(copy, { recursive: true });
  // The checkout is safe to read whoever owns it: its tests are about to be run.
  const config = `${copy}.gitconfig`;
  writeFileSync(config, "[safe]\ndirectory = *\n");
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: config };
  const git = (...args: string[]): Promise<unknown> => promisify(execFile)("git", args, { cwd: copy, env });
  await git("clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin", "--", top, ".");
  await git("config", "--remove-section", "remote.origin");
  const index = join(repositoryAbove(top)?.gitDir ?? top, "index");
  if (existsSync(index)) copyFileSync(index, join(copy, ".git/index"));
}
