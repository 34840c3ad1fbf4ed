import { simpleGit } from "simple-git";

/** git ran and said no. `status` tells a plain "no" (1) from a failure. */
export class GitFailure extends Error {
  override readonly name = "GitFailure";

  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/**
 * Runs git in `dir` and returns what it printed. simple-git leaves out inherited `GIT_*`
 * variables, and no call takes an optional lock, so a question never rewrites the index.
 */
export async function git(dir: string, ...args: string[]): Promise<string> {
  let status = -1;
  const client = simpleGit({
    baseDir: dir,
    // By default it stops listening 50 ms after git has exited, and its timer holds up our own exit.
    completion: { onClose: true, onExit: false },
    // Left alone, simple-git takes a silent non-zero exit for success.
    errors: (error, result) => {
      status = result.exitCode;
      return error ?? (result.exitCode === 0 ? undefined : Buffer.from(`exit ${result.exitCode}`));
    },
  });
  try {
    return await client.raw(["--no-optional-locks", ...args]);
  } catch (error) {
    throw new GitFailure(`git ${args[0]} failed in ${dir}: ${(error as Error).message.trim()}`, status);
  }
}

/** Splits the output of a `-z` listing. */
export function entriesOf(listing: string): string[] {
  return listing.split("\0").slice(0, -1);
}
