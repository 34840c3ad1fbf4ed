import { feature } from "verify-ledger";
import { MATE, seededHost } from "./support/remote.ts";
import { addWork, BACKLOG } from "./support/secondmate.ts";

export default feature(
  {
    needs: [
      "git",
      "ps",
      "tasks-axi",
      "bin/fm-remote-home-seed.sh",
      "bin/fm-on.sh",
      "bin/fm-remote-job-worker.sh",
      "bin/fm-backlog-handoff.sh",
      "bin/fm-backlog-receive.sh",
    ],
  },
  async (check) => {
    const { claim, exists, read, waitFor } = check;
    const { bin, home } = await seededHost(check);
    await addWork(check, home, "docs", "Proofread the menu");
    await addWork(check, check.home, "docs", "Write the allergy guide");

    // Refusing the handoff would keep the work too.
    const { output } = await bin("fm-backlog-handoff.sh", MATE, "docs");
    await waitFor("the handoff to take or refuse the item", () => /\bdocs\b/.test(output), 0);
    const places = [BACKLOG, `data/handoff/${MATE}.outbox.md`, `${home}/${BACKLOG}`];
    await claim("work whose id the remote second mate already uses is still in a backlog or the outbox [known]")
      .value(places.filter(exists).map(read).join(""), "both backlogs and the outbox")
      .contains("Write the allergy guide");
  },
);
