import { join } from "node:path";
import { feature } from "verify-ledger";

const BOTH = ["fm-review-diff", "fm-merge-local"];

export default feature({ needs: ["git", "bin/fm-review-diff.sh", "bin/fm-merge-local.sh"] }, async (check) => {
  const { bin, claim, tmp, write } = check;
  const project = await check.repo("projects/demo");
  const copy = check.repoAt(join(tmp, "copy"));
  await project.git("worktree", "add", "--quiet", "-b", "fm/greet", copy.dir);
  const [start, work] = [await project.head(), await copy.commit({ "greeting.txt": "Ahoy\n" })];
  const record = (mode: string) =>
    write("state/greet.meta", `worktree=${copy.dir}\nproject=${project.dir}\nmode=${mode}\n`);
  const land = () => bin("fm-merge-local.sh", "greet");

  record("direct-PR");
  await claim("a task that is delivered by pull request does not land locally", ["fm-merge-local"])
    .refused(land(), { status: 1, says: "is mode=direct-PR, not local-only" })
    .value(() => project.head(), "the project's commit")
    .equals(start);

  record("local-only");
  await project.git("branch", "--move", "trunk");
  const unclear = { status: 1, says: /cannot determine default branch.*\n$/ };
  await claim("where the default branch cannot be told, it is not guessed", BOTH)
    .refused(await bin("fm-review-diff.sh", "greet"), unclear)
    .refused(land(), unclear)
    .value(() => project.head(), "the project's commit")
    .equals(start);

  await project.git("branch", "--move", "master");
  const [from, to] = await Promise.all([start, work].map((id) => project.git("rev-parse", "--short", id)));
  await claim("with no origin, work is reviewed against the local master and lands there", BOTH)
    .succeeded(await bin("fm-review-diff.sh", "greet"), /^diff base: master$/m, /^\+Ahoy$/m)
    .succeeded(land(), `merged fm/greet into local master (${from} -> ${to})`)
    .value(() => project.head("master"), "master")
    .equals(work);
  await claim("landing it again changes nothing", ["fm-merge-local"])
    .succeeded(land(), `(${to} -> ${to})`)
    .value(() => project.head("master"), "master")
    .equals(work);
});
