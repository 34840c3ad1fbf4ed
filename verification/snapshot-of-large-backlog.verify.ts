import { feature } from "verify-ledger";

export default feature({ needs: ["jq", "bin/fm-fleet-snapshot.sh"] }, async ({ bin, claim, must, run, write }) => {
  // Over 1 MiB in all, which is more than macOS allows for the arguments together, and Linux for one.
  const note = write("note.txt", `${"A line of a long plan. ".repeat(400)}\n`.repeat(125));
  await must(run("tasks-axi", "add", "small", "A small task"));
  await must(bin("fm-fleet-snapshot.sh", "--json"));
  await must(run("tasks-axi", "add", "plan", "A task with long notes", "--body-file", note));

  await claim("a large backlog still gives a snapshot [known]").succeeded(
    bin("fm-fleet-snapshot.sh", "--json"),
    "A task with long notes",
  );
});
