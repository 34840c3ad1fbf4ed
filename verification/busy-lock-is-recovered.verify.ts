import { mkdirSync, utimesSync } from "node:fs";
import { feature } from "verify-ledger";

export default feature({ needs: ["bin/fm-busy-event.sh"] }, async ({ bin, claim, must, path, exists, waitFor }) => {
  const event = (verb: string, ...args: string[]) => bin("fm-busy-event.sh", verb, path("state"), "task", ...args);
  await must(event("arm"));
  await waitFor("the record", () => exists("state/task.busy-state"), 0);
  // What a hook leaves when its worker is killed in the middle of a write.
  const lock = path("state/task.busy-state.lock");
  const anHourAgo = new Date(Date.now() - 3_600_000);
  mkdirSync(lock);
  utimesSync(lock, anHourAgo, anHourAgo);

  await claim("a lock left by a writer that died does not stop the next event [known]")
    .succeeded(event("apply", "idle", "--current-gen", "--source", "claude-hook", "--event", "stop"))
    .file("state/task.busy-state")
    .contains("state=idle");
});
