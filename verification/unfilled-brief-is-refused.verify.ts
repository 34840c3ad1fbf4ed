import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature({ needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh"] }, async (check) => {
  const { bin, claim, must, read, waitFor } = check;
  const crew = setUpCrew(check);
  await crew.project();
  const id = crew.taskId("blank");
  await must(bin("fm-brief.sh", id, "demo", "--mode", "local-only"));
  await waitFor("a placeholder in the brief", () => /^\{TASK\}$/m.test(read(`data/${id}/brief.md`)), 0);

  await claim("no worker starts on a brief whose task was never filled in [known]")
    .refused(crew.trySpawn(id), /\{TASK\}|placeholder|unfilled/)
    .file(`state/${id}.meta`)
    .absent();
});
