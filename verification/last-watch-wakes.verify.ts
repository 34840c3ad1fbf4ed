import { chmodSync } from "node:fs";
import { feature } from "verify-ledger";
import { startPrimary } from "./support/primary.ts";
import { armWatch, resultOf, sweepAtEnd } from "./support/sources.ts";
import { hurryWatcher, PATIENCE_SEC, QUEUE } from "./support/watcher.ts";

const UNTIL_RETIRED = `#!/usr/bin/env bash
touch "$FM_HOME/ready"
while [ -e "$FM_HOME/state/procevent/when-ci.source" ]; do sleep 0.2; done
`;

export default feature(
  {
    needs: [
      "git",
      "jq",
      "perl",
      "ps",
      "bin/fm-lock.sh",
      "bin/fm-check-register.sh",
      "bin/fm-procevent-when.sh",
      "bin/fm-claude-stop-autoarm.sh",
    ],
  },
  async (check) => {
    const { claim, must, path, read, waitFor, write } = check;
    const root = await check.privateCopy();
    const claude = (await startPrimary(check, "claude")).using({ root, timeoutSec: 3 * PATIENCE_SEC });
    hurryWatcher(check);
    check.env.FM_CHECK_TIMEOUT = String(2 * PATIENCE_SEC);
    sweepAtEnd(check, check.using({ root }));
    await must(claude.bin("fm-lock.sh"));
    await must(armWatch(claude, "ci", ["test", "-e", path("ready")], ["false"]));
    // With its usual 15 s between looks the watcher nearly always finds the watch retired. This makes it certain.
    chmodSync(write("state/slow.check.sh", UNTIL_RETIRED), 0o700);
    await must(claude.bin("fm-check-register.sh", "slow"));

    const stop = JSON.stringify({ session_id: "s1", stop_hook_active: false });
    const hook = await claude.using({ input: stop }).bin("fm-claude-stop-autoarm.sh");
    await waitFor("the failed action's result", () => read(resultOf("when-ci")).includes("status: action-failed"), 0);
    await waitFor("its wake in the queue", () => read(QUEUE).includes("procevent:when-ci"), 0);

    await claim("the outcome of a home's only watch wakes Claude Code [known]").refused(hook, {
      status: 2,
      says: /^check: .*when-ci/m,
    });
  },
);
