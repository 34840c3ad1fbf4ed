import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-control.sh", "bin/fm-send.sh"] },
  async (check) => {
    const { bin, claim, must, waitFor } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id, worktree } = await crew.spawn();
    await must(bin("fm-control.sh", id, "exit"));
    await waitFor("the worker to exit", () => crew.workerLog(id).includes("<exited>"), 5);
    // No retry can confirm this send, so it gets only the usual few.
    await check.using({ env: { FM_SEND_RETRIES: undefined } }).bin("fm-send.sh", id, "touch nothing-else");

    await claim("a steer for a worker that has exited is not run by the shell in its window [known]")
      .file(`${worktree.dir}/nothing-else`)
      .absent()
      .throughout(3);
  },
);
