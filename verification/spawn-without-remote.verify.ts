import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature({ needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh"] }, async (check) => {
  const crew = setUpCrew(check);
  await crew.project("demo", { origin: false });
  const id = await crew.brief();
  const spawn = await crew.trySpawn(id);

  await check
    .claim("a worker starts on a local-only project that has no remote [known]")
    .succeeded(spawn, `spawned ${id}`)
    .file(`state/${id}.meta`)
    .contains("mode=local-only\n")
    .value(() => crew.workerLog(id), "the worker's log")
    .equals(["<started>"])
    .within(spawn.status === 0 ? 15 : 0);
});
