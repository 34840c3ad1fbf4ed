import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { feature } from "verify-ledger";
import { armWatch, sweepAtEnd } from "./support/sources.ts";
import { PATIENCE_SEC } from "./support/watcher.ts";

export default feature({ needs: ["perl", "ps", "bin/fm-procevent-when.sh", "bin/fm-procevent.sh"] }, async (check) => {
  const { bin, claim, exists, must, path, tmp, using, waitFor } = check;
  const otherHome = join(tmp, "other-home");
  mkdirSync(join(otherHome, "state"), { recursive: true });
  const other = using({ cwd: otherHome, env: { FM_HOME: otherHome } });
  sweepAtEnd(check, check);
  sweepAtEnd(check, other);

  const neverTrue = ["sh", "-c", 'touch "$0"; exit 1', path("looked")];
  await must(armWatch(check, "ci", neverTrue, ["true"], "--interval", "60"));
  await must(bin("fm-procevent.sh", "reconcile"));
  await waitFor("the first home's watch to look", () => exists("looked"), PATIENCE_SEC);

  const acted = join(otherHome, "acted");
  const armed = await armWatch(other, "ci", ["true"], ["touch", acted]);
  const reconciled = await must(other.bin("fm-procevent.sh", "reconcile"));
  const refused = armed.status === 1 && /^error: .*\b(when-)?ci\b/m.test(armed.stderr);
  if (!refused) await must(armed);

  // Where nothing was started there is nothing to wait for.
  await claim("a second home's watch of the same name either acts or is refused [known]", ["feature-same-name-watches"])
    .value(() => (refused || exists(acted) ? "acted or refused" : "armed, and never acted"), "the second watch")
    .equals("acted or refused")
    .within(reconciled.stdout.includes("started=0") ? 1 : PATIENCE_SEC);
});
