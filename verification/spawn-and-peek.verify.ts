import { realpathSync } from "node:fs";
import { feature } from "verify-ledger";
import { setUpCrew, TASK_TEXT } from "./support/crew.ts";

const ROWS = ["fm-spawn"];
const AWKWARD = `Keep "quotes", it's $HOME, \`pwd\`,\n\ttabs and 船長 as they are.`;

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-peek.sh"] },
  async (check) => {
    const { bin, run, claim, must, read, write } = check;
    const crew = setUpCrew(check);
    const project = await crew.project();
    const id = crew.taskId("greet");
    const meta = `state/${id}.meta`;

    await claim("no worker starts without a brief", ROWS).refused(crew.trySpawn(id), "no brief").file(meta).absent();
    await crew.brief({ id });
    write(
      `data/${id}/brief.md`,
      read(`data/${id}/brief.md`).replace(TASK_TEXT, () => AWKWARD),
    );
    const guarded = await claim("the way of delivery must be given, and must be the brief's", [
      ...ROWS,
      "agents-7-delivery-mode",
    ])
      .refused(await bin("fm-spawn.sh", id, "projects/demo", "--harness", "codex"), "require --mode")
      .refused(crew.trySpawn(id, { mode: "direct-PR" }), "delivery mismatch")
      .file(meta)
      .absent()
      .value(crew.windows, "the windows")
      .lacks(`fm-${id}`);
    if (!guarded) return;

    const spawned = await claim("a spawn opens the task's window and records the task", [
      ...ROWS,
      "readme-visible-crew",
    ])
      .succeeded(crew.trySpawn(id), `spawned ${id}`)
      .file(meta)
      .contains(`window=firstmate:fm-${id}\n`, "harness=codex\n", "kind=ship\n", "mode=local-only\n", "yolo=off\n")
      .value(crew.windows, "the windows")
      .contains(`fm-${id}`);
    if (!spawned) return;
    const task = await crew.started(id);
    await claim("the worker is started with the whole brief, as written", [...ROWS, "agents-11-brief"])
      .value(crew.workerLaunch(id), "the worker's arguments")
      .contains(AWKWARD, read(`data/${id}/brief.md`));

    const folder = await must(run("tmux", "display-message", "-p", "-t", task.window, "#{pane_current_path}"));
    await task.commit({ "greeting.txt": "Ahoy\n" });
    await claim("the worker is in a copy of its own, and its work leaves the captain's clone alone", [
      ...ROWS,
      "agents-7-isolated-spawn",
    ])
      .value(folder.stdout, "the worker's folder")
      .equals(`${realpathSync(task.worktree.dir)}\n`)
      .value(() => project.git("status", "--short", "--branch"), "the clone's status")
      .equals("## main...origin/main")
      .file("projects/demo/greeting.txt")
      .absent();

    const record = read(meta);
    await claim("a task that has a window is not spawned again", ROWS)
      .refused(crew.trySpawn(id), "already exists")
      .file(meta)
      .equals(record);

    const other = await crew.spawn();
    await claim("a second task on the project runs beside the first, in another copy", ROWS)
      .value(crew.windows, "the windows")
      .contains(`fm-${id}`, `fm-${other.id}`)
      .value(crew.workerLog(id), "the first worker's log")
      .equals(["<started>"])
      .value(check.list(other.worktree.dir), "the second copy")
      .contains("README.md")
      .lacks("greeting.txt");

    await must(run("tmux", "send-keys", "-t", task.window, "a word from the captain", "Enter"));
    await check.waitFor("the captain's line", () => crew.workerLog(id).includes("a word from the captain"));
    await claim("a peek shows the task's own window, with what the captain typed there", [
      "fm-peek",
      "readme-visible-crew",
    ])
      .succeeded(bin("fm-peek.sh", id), `stand-in worker in fm-${id}`, "a word from the captain")
      .succeeded(bin("fm-peek.sh", other.id), `stand-in worker in fm-${other.id}`)
      .lacks("a word from the captain");
    await claim("a peek at a task that is not on record is refused", ["fm-peek"]).refused(
      bin("fm-peek.sh", "fm-nobody"),
      "no metadata",
    );
  },
);
