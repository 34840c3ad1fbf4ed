import { feature } from "verify-ledger";
import { setUpCrew, TASK_TEXT } from "./support/crew.ts";

const ROWS = ["fm-control", "agents-7-worker-control"];
const NOTE = `The tests pass; "docs" and $CHANGELOG remain.\nSecond line, déjà vu.`;

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-control.sh"] },
  async (check) => {
    const { bin, claim, write } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id, worktree, commit } = await crew.spawn();
    const work = await commit({ "greeting.txt": "Ahoy\n" });
    const draft = write(`${worktree.dir}/draft.txt`, "half done\n");
    const control = (...args: string[]) => bin("fm-control.sh", id, ...args);
    const log = () => crew.workerLog(id);

    const guarded = await claim("only a task's exact id is accepted, never its window", ["fm-control"])
      .refused(bin("fm-control.sh", `fm-${id}`, "exit"), "is a window label")
      .refused(bin("fm-control.sh", `firstmate:fm-${id}`, "exit"), "exact task id only")
      .value(log, "the worker's log")
      .equals(["<started>"]);
    if (!guarded) return;
    await claim("a worker is not replaced without a note for its successor", ["fm-control"])
      .refused(control("relaunch"), "requires --note")
      .value(log, "the worker's log")
      .equals(["<started>"]);

    await claim("an interrupt reaches the worker, which keeps running", ROWS)
      .succeeded(control("interrupt"), `interrupt-delivered ${id}`)
      .value(log, "the worker's log")
      .equals(["<started>", "<Escape>"])
      .within(10);

    await claim("a relaunch replaces the worker in the same copy, with the brief and the note", ROWS)
      .succeeded(
        control("relaunch", "--harness", "claude", "--note", NOTE),
        `relaunched ${id} harness=claude from=codex`,
      )
      .value(log, "the worker's log")
      .equals(["<started>", "<Escape>", "<exited>", "<started>"])
      .value(() => crew.workerLaunch(id), "the new worker's arguments")
      .contains(TASK_TEXT, NOTE)
      .file(`state/${id}.meta`)
      .contains("harness=claude\n", `worktree=${worktree.dir}\n`)
      .within(10);

    await claim("stopping the worker keeps its window, its commit and its uncommitted file", ROWS)
      .succeeded(control("exit"), `stopped ${id}`)
      .value(() => log().at(-1), "the end of the worker's log")
      .equals("<exited>")
      .value(crew.windows, "the windows")
      .contains(`fm-${id}`)
      .value(() => worktree.head(), "the copy's commit")
      .equals(work)
      .file(draft)
      .equals("half done\n");
    await claim("stopping it again is no error", ["fm-control"]).succeeded(control("exit"), `already-stopped ${id}`);
    await claim("a stopped worker cannot be interrupted", ["fm-control"]).refused(
      control("interrupt"),
      "nothing to interrupt",
    );
  },
);
