import { feature } from "verify-ledger";

export default feature({ needs: ["jq", "bin/fm-fleet-snapshot.sh"] }, async ({ bin, claim, must, run }) => {
  const reason = "ship now, or wait for the audit";
  await must(run("tasks-axi", "add", "release", "Release day"));
  await must(run("tasks-axi", "hold", "release", "--kind", "captain", "--reason", reason));

  const [record] = JSON.parse((await must(bin("fm-fleet-snapshot.sh", "--json"))).stdout).backlog.records;
  await claim("a question for the captain keeps the words after its first comma [known]")
    .value(record.hold_reason, "the reason in the snapshot")
    .equals(reason);
});
