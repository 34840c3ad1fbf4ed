import { createHash } from "node:crypto";
import { chmodSync } from "node:fs";
import { feature } from "verify-ledger";
import { handleWakes, hurryWatcher, PATIENCE_SEC, QUEUE, report, watch } from "./support/watcher.ts";

const CHECK = "state/deploy.check.sh";
const TRUST = "state/deploy.check-trust";
const SCRIPT = `#!/usr/bin/env bash
echo ran >>"$FM_HOME/runs"
[ ! -e "$FM_HOME/deployed" ] || printf 'live\\tat "café"\\n2 warnings\\n'
`;

export default feature(
  { needs: ["bin/fm-check-register.sh", "bin/fm-watch.sh", "bin/fm-wake-drain.sh"] },
  async (check) => {
    const { bin, claim, path, using, write } = check;
    const register = (id: string) => bin("fm-check-register.sh", id);
    hurryWatcher(check);

    chmodSync(write(CHECK, SCRIPT), 0o755);
    await claim("a check that others can read, a missing one and a path for a name are refused", ["fm-check-register"])
      .refused(await register("deploy"), "custom check is unavailable")
      .refused(await register("nothing"), "custom check is unavailable")
      .refused(await register("../state/deploy"), { status: 2, says: "invalid custom check registration" })
      .file(TRUST)
      .absent();

    chmodSync(path(CHECK), 0o700);
    const registered = await claim("a private check is approved by the hash of its text", ["fm-check-register"])
      .succeeded(register("deploy"), `registered: ${CHECK}`)
      .file(TRUST)
      .contains(createHash("sha256").update(SCRIPT).digest("hex"));
    if (!registered) return;

    const watcher = using({ timeoutSec: 2 * PATIENCE_SEC }).startBin("fm-watch.sh");
    const polled = await claim("the watcher runs the check again and again, and sleeps on while it prints nothing", [
      "fm-watch",
    ])
      .file("runs")
      .contains("ran\nran\n")
      .value(watcher.output, "what the watcher printed")
      .equals("")
      .within(PATIENCE_SEC / 2);
    if (!polled) return;

    write("deployed", "");
    await claim("what the check prints wakes the first mate, as one row despite its tab and newline", ["fm-watch"])
      .succeeded(watcher.ended, /^check: .*deploy\.check\.sh: live/m)
      .file(QUEUE)
      .contains(/^\d+\t\d+\tcheck\t[^\t]+\tcheck: [^\t]+: live at "café" 2 warnings\n$/);
    await handleWakes(check);

    write(CHECK, `${SCRIPT}touch "$FM_HOME/changed-check-ran"\n`);
    report(check, "deploy", "done: deployed");
    await claim("a check that was changed after its approval is set aside without being run", [
      "fm-watch",
      "fm-pr-check-migrate",
    ])
      .succeeded(watch(check), "quarantined polls remain unarmed", /^signal: /m)
      .file("changed-check-ran")
      .absent()
      .file(CHECK)
      .absent()
      .file("state/.pr-check-migration.log")
      .contains(/^task deploy: .*quarantined and unarmed$/m);
  },
);
