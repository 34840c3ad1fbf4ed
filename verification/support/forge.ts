import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Check, Repo } from "verify-ledger";
import { installStandIn } from "./stand-in.ts";

export interface PullRequest {
  url: string;
  /** The captain merges it on the forge, without firstmate. */
  merge(): Promise<unknown>;
}

export interface Forge {
  /** The project's bare origin, in which pull requests are merged. */
  origin: Repo;
  /** Pushes what is checked out there to `branch`, and opens a pull request, as a worker would. */
  open(from: Repo, branch: string): Promise<PullRequest>;
  /** Every call of gh or gh-axi so far, one a line. */
  calls(): string;
  setOffline(offline: boolean): void;
}

const NAME = "acme/demo";

/** Hosts a project's origin as github.com/acme/demo. Call it after `setUpCrew`, which shadows gh and gh-axi. */
export function setUpForge(check: Check, project: Repo): Forge {
  if (!project.origin) throw new Error("the forge needs a project with an origin");
  const file = (name: string): string => join(check.userHome, "forge", name);
  installStandIn(check, "gh", "forge");
  installStandIn(check, "gh-axi", "forge");
  check.write(file("calls"), "");
  check.write(file("acme/.keep"), "");
  symlinkSync(project.origin, file(NAME));
  const origin = check.repoAt(project.origin);
  let opened = 0;

  return {
    origin,
    async open(from, branch) {
      const number = String(++opened);
      await from.git("push", "--quiet", "origin", `HEAD:refs/heads/${branch}`, `HEAD:refs/pull/${number}/head`);
      await origin.git("config", `pull.${number}.branch`, branch);
      await origin.git("config", `pull.${number}.state`, "OPEN");
      return {
        url: `https://github.com/${NAME}/pull/${number}`,
        merge: () => check.must(check.run("gh-axi", "pr", "merge", number, "--repo", NAME, "--squash")),
      };
    },
    calls: () => check.read(file("calls")),
    setOffline: (offline) => void (offline ? check.write(file("offline"), "") : rmSync(file("offline"))),
  };
}
