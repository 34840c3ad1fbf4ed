import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

const STATE = ["fm-crew-state"];
const BOTH = [...STATE, "fm-busy-event"];

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-crew-state.sh", "bin/fm-busy-event.sh"] },
  async (check) => {
    const { bin, run, claim, must, path, read } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id, worktree, report } = await crew.spawn({ harness: "claude" });
    const record = `state/${id}.busy-state`;
    const state = () => bin("fm-crew-state.sh", id);
    const event = (verb: string, ...args: string[]) => bin("fm-busy-event.sh", verb, path("state"), id, ...args);
    /** Runs the command that the spawn gave Claude Code for this moment of a turn. */
    const hook = (name: string) => {
      const { hooks } = JSON.parse(read(`${worktree.dir}/.claude/settings.local.json`));
      return must(run("sh", "-c", hooks[name][0].hooks[0].command));
    };

    const armed = await claim("a worker that was just given its brief is working", BOTH)
      .succeeded(state(), "state: working")
      .file(record)
      .contains("seq=1 state=busy");
    if (!armed) return;

    report(`needs-decision: "red" or $blue, ça dépend?`);
    await hook("Stop");
    await claim("a worker that asked a question and ended its turn is parked on that question", BOTH)
      .succeeded(state(), "state: parked", `"red" or $blue, ça dépend?`)
      .file(record)
      .contains("seq=2 state=idle");

    await hook("UserPromptSubmit");
    await claim("once it takes a new turn, its old question is no longer its state", BOTH)
      .succeeded(state(), "state: working")
      .lacks("ça dépend");

    report("done: ready in branch\n");
    await hook("Stop");
    await claim("a worker that reported its end is done, blank lines after it or not", BOTH).succeeded(
      state(),
      "state: done",
      "ready in branch",
    );

    const idle = read(record);
    await claim("an event whose name would break the record is refused", ["fm-busy-event"])
      .refused(
        event("apply", "busy", "--current-gen", "--source", "claude-hook", "--event", "a state=idle"),
        "invalid --event",
      )
      .file(record)
      .equals(idle);

    const successor = (await must(event("arm"))).stdout.trim();
    await hook("Stop");
    await claim("after a successor is armed, the old worker's hooks change nothing", BOTH)
      .succeeded(state(), "state: working")
      .file(record)
      .contains(`gen=${successor} seq=1 state=busy`);
    await claim("with the record retired, the state is unknown and not the last report", BOTH)
      .succeeded(await event("retire", "--gen", successor))
      .succeeded(state(), "state: unknown")
      .file(record)
      .absent();
    await claim("a task that is not on record has no state", STATE).succeeded(
      bin("fm-crew-state.sh", "nobody"),
      "state: unknown",
      "no metadata for nobody",
    );
  },
);
