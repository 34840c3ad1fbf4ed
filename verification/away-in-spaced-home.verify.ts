import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { feature } from "verify-ledger";
import { DAEMON_LOG, openMatePane } from "./support/away.ts";
import { setUpCrew } from "./support/crew.ts";
import { hurryWatcher, PATIENCE_SEC, report } from "./support/watcher.ts";

export default feature(
  { needs: ["tmux", "ps", "bin/fm-afk-start.sh", "bin/fm-supervise-daemon.sh"] },
  async (check) => {
    const { claim, exists, read, tmp, using, waitFor } = check;
    const home = join(tmp, "my fleet");
    const path = (file: string) => join(home, file);
    const logged = (pattern: RegExp) => exists(path(DAEMON_LOG)) && pattern.test(read(path(DAEMON_LOG)));
    mkdirSync(path("state"), { recursive: true });
    hurryWatcher(check);
    const pane = await openMatePane(check, setUpCrew(check));

    // The supervisor sweeps all reports as it starts, and then every 5 minutes. This one comes in between.
    using({ env: { FM_HOME: home, TMUX_PANE: pane } }).startBin("fm-afk-start.sh");
    report({ path }, "greet", "working: starting");
    await waitFor("the first report to be dealt with", () => logged(/self-handle: signal: .*greet/), PATIENCE_SEC);
    report({ path }, "deploy", "needs-decision: east or west?");
    await waitFor(
      "the question to be dealt with",
      () => logged(/(self-handle|escalate): signal: .*deploy/),
      PATIENCE_SEC,
    );
    check.keep(path(DAEMON_LOG), "supervisor.log");

    await claim("in a home whose path has a space, a worker's question goes into the next digest [known]", [
      "feature-away-in-spaced-home",
    ])
      .file(path("state/.subsuper-escalations"))
      .contains("east or west?")
      .within(1);
  },
);
