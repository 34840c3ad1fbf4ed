import { feature } from "verify-ledger";
import { setUpFleet } from "./support/finished.ts";
import { without } from "./support/without.ts";

export default feature({ needs: ["git", "tmux", "ps", "bin/fm-teardown.sh"] }, async (check) => {
  const { claim, must, run } = check;
  const { crew, task } = await setUpFleet(check);
  const project = await crew.project();
  await task("menu", project);
  await task("wine", project);
  await must(run("tmux", "kill-window", "-t", "=firstmate:=fm-menu"));
  await must(run("tmux", "select-window", "-t", "=firstmate:=fm-wine"));
  await must(without(check, "lsof").bin("fm-teardown.sh", "menu"));

  await claim("the worker that the captain is looking at outlives another task's teardown [known]", [
    "feature-teardown-spares-other-workers",
  ])
    .value(crew.windows, "the windows")
    .contains("fm-wine");
});
