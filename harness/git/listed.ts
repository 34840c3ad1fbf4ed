import { spawnSync } from "node:child_process";
import { entriesOf } from "./git.ts";

/** The files below `dir` that match a glob and that git does not ignore, for a caller that cannot wait. A plain folder has none. */
export function listedFiles(dir: string, globs: readonly string[]): string[] {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
  const { status, stdout } = spawnSync(
    "git",
    ["--no-optional-locks", ...listing, ...globs.map((glob) => `:(glob)${glob}`)],
    {
      cwd: dir,
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))),
      encoding: "utf8",
      maxBuffer: Number.POSITIVE_INFINITY,
    },
  );
  return status === 0 ? entriesOf(stdout) : [];
}
