import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature(
  { needs: ["git", "jq", "tmux", "bin/fm-fleet-snapshot.sh", "bin/fm-brief.sh", "bin/fm-spawn.sh"] },
  async (check) => {
    const crew = setUpCrew(check);
    await crew.project();
    const task = await crew.spawn();
    task.report("needs-decision [key=colour]: red or blue?");

    const [listed] = JSON.parse((await check.must(check.bin("fm-fleet-snapshot.sh", "--json"))).stdout).tasks;
    await check
      .claim("a question that nobody answered is listed as open [known]")
      .value(listed.hints.open_decisions, "the open decisions")
      .equals([{ key: "colour", verb: "needs-decision", summary: "red or blue?" }]);
  },
);
