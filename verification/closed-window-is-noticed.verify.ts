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
    ],
  },
  async (check) => {
    const { bin, run, claim, must } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id, window } = await crew.spawn();
    await must(run("tmux", "kill-window", "-t", window));
    const digest = await must(openSession(check));
    const state = await must(bin("fm-crew-state.sh", id));

    await claim("a new session shows a task whose window was closed as dead [known]", ["agents-3-fleet-digest"])
      .value(digest.stdout.match(/^endpoint: .*/gm), "the digest's endpoints")
      .contains(/^endpoint: dead/);
    await claim("the task's state says that its window is gone [known]")
      .value(state.stdout, "the state")
      .contains("gone");
  },
);
