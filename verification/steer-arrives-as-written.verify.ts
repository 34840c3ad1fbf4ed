import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-send.sh"] },
  async (check) => {
    const { bin, claim, must, waitFor } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const { id } = await crew.spawn();
    check.env.FM_SEND_SETTLE = "0";
    const [semicolon, dash] = ["end the line with return 0;", "- also update the docs"];
    await bin("fm-send.sh", id, semicolon);
    await bin("fm-send.sh", id, dash);
    // Lines arrive in order, so after this one nothing is still on its way.
    await must(bin("fm-send.sh", id, "that is all"));
    await waitFor("the last steer", () => crew.workerLog(id).includes("that is all"), 10);

    await claim("a steer keeps the semicolon that it ends with [known]")
      .value(crew.workerLog(id), "the worker's log")
      .contains(semicolon);
    await claim("a steer may start with a dash [known]").value(crew.workerLog(id), "the worker's log").contains(dash);
  },
);
