import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

const ROWS = ["fm-spawn"];

export default feature({ needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh"] }, async (check) => {
  const { run, claim, must } = check;
  const crew = setUpCrew(check);
  const project = await crew.project();
  const start = await project.head();
  const origin = check.repoAt(await project.git("remote", "get-url", "origin"));
  await must(run("git", "clone", "--quiet", origin.dir, `${check.tmp}/colleague`));
  const colleague = check.repoAt(`${check.tmp}/colleague`);

  // treehouse fetches too, so a newer commit on the same branch would show nothing of firstmate's.
  // It never asks which branch is the default now.
  const newest = await colleague.commit({ "news.txt": "Pushed from elsewhere\n" });
  await colleague.git("push", "--quiet", "origin", "HEAD:refs/heads/trunk");
  await origin.git("symbolic-ref", "HEAD", "refs/heads/trunk");

  const id = await crew.brief({ mode: "scout" });
  await claim(
    "a scout starts from the origin's newest commit, even on a default branch that the clone has not heard of",
    ROWS,
  )
    .succeeded(crew.trySpawn(id, { mode: "scout" }), `spawned ${id}`)
    .value(() => check.repoAt(String(crew.meta(id).worktree)).head(), "the scout's commit")
    .equals(newest);
  await claim("the scout is running, and the captain's clone has stayed where it was", ROWS)
    .value(() => crew.workerLog(id), "the worker's log")
    .equals(["<started>"])
    .value(() => project.head(), "the clone's commit")
    .equals(start)
    .within(15);
});
