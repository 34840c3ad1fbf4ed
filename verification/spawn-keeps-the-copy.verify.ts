import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { feature } from "verify-ledger";
import { cleanRefusals } from "./support/clean-refusal.ts";
import { setUpPaintedCrew } from "./support/painted-crew.ts";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh"], proves: ["fm-spawn", "agents-7-isolated-spawn"] },
  async (check) => {
    const { read, write } = check;
    const crew = setUpPaintedCrew(check);
    const project = await crew.project("demo", { files: { "README.md": "Demo\n", "docs/guide.md": "Guide\n" } });
    const origin = check.repoAt(await project.git("remote", "get-url", "origin"));
    const copy = check.repoAt(join(check.userHome, "copy"));
    await project.git("worktree", "add", "--quiet", "--detach", copy.dir);
    await copy.commit({ "old.txt": "A reset would drop this\n" });
    check.standIn("treehouse", 'cd "$(cat "$HOME/handed-out")" && exec "$SHELL"');

    const refuses = cleanRefusals(check, async () => [
      await copy.head(),
      read(`${copy.dir}/README.md`),
      read(`${project.dir}/README.md`),
    ]);
    const spawnIn = (folder: string) => async () => {
      write(join(check.userHome, "handed-out"), folder);
      return crew.trySpawn(await crew.brief({ mode: "scout" }), { mode: "scout" });
    };

    write(`${project.dir}/README.md`, "The captain's own edit\n");
    await refuses(
      "a folder inside the captain's clone is no copy, and the captain's edit is kept",
      spawnIn(`${project.dir}/docs`),
      "treehouse get did not yield an isolated worktree",
    );

    write(`${copy.dir}/README.md`, "Not committed yet\n");
    await refuses(
      "a copy with uncommitted work is not reset",
      spawnIn(copy.dir),
      "is not clean; refusing to discard uncommitted work",
    );
    await copy.git("checkout", "README.md");

    const indexLock = write(join(await copy.git("rev-parse", "--absolute-git-dir"), "index.lock"), "");
    await refuses("no worker starts in a copy that could not be reset", spawnIn(copy.dir), "could not reset pooled");
    rmSync(indexLock);

    await origin.git("symbolic-ref", "HEAD", "refs/heads/nothing");
    await refuses(
      "no worker starts when the origin names no default branch",
      spawnIn(copy.dir),
      "could not resolve origin's current default branch",
    );

    renameSync(origin.dir, `${origin.dir}.away`);
    await refuses("no worker starts when the origin is out of reach", spawnIn(copy.dir), "could not fetch origin");
  },
);
