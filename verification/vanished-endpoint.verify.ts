import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { openSession } from "./support/open-session.ts";

export default feature(
  {
    needs: [
      "git",
      "tmux",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
      "bin/fm-session-start.sh",
      "bin/fm-startup-network.sh",
      "bin/fm-crew-state.sh",
      "bin/fm-send.sh",
      "bin/fm-teardown.sh",
      "bin/fm-control.sh",
    ],
  },
  async (check) => {
    const { bin, run, claim, must, read, write } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id, worktree, commit, report } = await crew.spawn();
    const work = await commit({ "greeting.txt": "Ahoy\n" });
    const draft = write(`${worktree.dir}/draft.txt`, "half done\n");
    const record = read(`state/${id}.meta`);
    report("working: halfway");
    await must(run("tmux", "kill-server"));

    await claim("with tmux gone, the worker's last report is not taken for its state", ["fm-crew-state"])
      .succeeded(bin("fm-crew-state.sh", id), "state: unknown", "backend target gone")
      .lacks("halfway");
    await claim("a new session shows the task with its window dead, and keeps its record", ["fm-session-start"])
      .succeeded(openSession(check), `endpoint: dead (backend=tmux window=firstmate:fm-${id})`, "working: halfway")
      .file(`state/${id}.meta`)
      .equals(record);
    await claim("a steer for the vanished worker fails aloud", ["fm-send"]).refused(bin("fm-send.sh", id, "hello"), {
      status: 1,
      says: "not sent",
    });
    await claim("cleanup refuses, and the dead worker's work stays", ["fm-teardown"])
      .refused(bin("fm-teardown.sh", id), "not yet merged")
      .file(draft)
      .equals("half done\n");

    await must(run("tmux", "new-session", "-d", "-s", "firstmate", "-n", `fm-${id}`, "-c", worktree.dir));
    await check.waitFor("the new window's shell", async () =>
      /\S/.test((await check.using({ quiet: true }).run("tmux", "capture-pane", "-p")).stdout),
    );
    await claim("given its window back by hand, the task gets a new worker in the same copy", ["fm-control"])
      .succeeded(bin("fm-control.sh", id, "relaunch", "--note", "The machine restarted."), `relaunched ${id}`)
      .value(() => crew.workerLaunch(id), "the new worker's arguments")
      .contains("The machine restarted.")
      .value(() => crew.meta(id).worktree, "the recorded copy")
      .equals(worktree.dir)
      .value(() => worktree.head(), "the copy's commit")
      .equals(work)
      .file(draft)
      .equals("half done\n")
      .within(10);
  },
);
