import { mkdirSync } from "node:fs";
import { feature } from "verify-ledger";
import { TASK_TEXT } from "./support/crew.ts";
import { setUpPaintedCrew } from "./support/painted-crew.ts";
import { besideHome } from "./support/secondmate.ts";

export default feature({ needs: ["git", "tmux", "bin/fm-spawn.sh"] }, async (check) => {
  const { claim, must, path, run, write } = check;
  if ((await run("bash", "-c", "shopt -q patsub_replacement")).status !== 0) check.skip("needs bash 5.2 or later");
  const crew = setUpPaintedCrew(check);
  await crew.project();
  const [id, home] = [crew.taskId("task"), besideHome(check, "R&D")];
  mkdirSync(`${home}/state`, { recursive: true });
  write(`${home}/data/${id}/brief.md`, `${TASK_TEXT}\n`);
  check.env.FM_HOME = home;
  await must(crew.launch(id, path("projects/demo"), "--scout", "--harness", "claude"));

  await claim("in a home whose path has an ampersand, the worker starts with its brief [known]", [
    "feature-spawn-in-ampersand-home",
  ])
    .value(crew.argumentsOf(id), "the worker's arguments")
    .contains("<brief>");
});
