import { feature } from "verify-ledger";

const ROWS = ["fm-decision-hold"];
const BACKLOG = "data/backlog.md";
const HELD = "audit-decision-storage";

export default feature(
  { needs: ["perl", "tasks-axi", "bin/fm-decision-hold.sh"] },
  async ({ bin, run, claim, must, write }) => {
    const decide = (verb: string, ...args: string[]) => bin("fm-decision-hold.sh", verb, "audit", ...args);
    const answer = write("answer.txt", "Keep the files on disk.\n");
    const resolve = (task: string) => decide("resolve", "storage", "--decision-file", answer, "--routed-to", task);
    const ready = async () => (await must(run("tasks-axi", "ready"))).stdout;
    write("data/audit/report.md", "# Audit\n\nThe storage is the captain's choice.\n");

    await claim("a decision is named after its investigation and its key, which must be a plain word", ROWS)
      .succeeded(decide("id", "storage"))
      .equals(`${HELD}\n`)
      .refused(decide("id", "disk or cloud"), "slug");
    const held = await claim("holding a decision puts a task for the captain in the backlog", ROWS)
      .succeeded(decide("hold", "storage", "--title", "Choose the storage", "--reason", "disk or cloud"), HELD)
      .file(BACKLOG)
      .contains(new RegExp(`^- \\[ \\] ${HELD} - Choose the storage.*disk or cloud`, "m"), "Origin: audit");
    if (!held) return;

    await must(run("tasks-axi", "add", "migrate", "Move the files"));
    await claim("an answer cannot be routed to work that was not waiting for it", ROWS)
      .refused(resolve("migrate"), "not durably blocked")
      .file(BACKLOG)
      .contains(`- [ ] ${HELD}`)
      .lacks("Keep the files on disk.");

    await must(run("tasks-axi", "block", "migrate", "--by", HELD));
    await claim("resolving records the answer, closes the decision and frees the work that waited", ROWS)
      .succeeded(resolve("migrate"), `resolved: ${HELD} -> migrate`)
      .file(BACKLOG)
      .contains(`- [x] ${HELD}`, "Keep the files on disk.")
      .value(ready, "the work that is ready")
      .contains(/^ +migrate,/m);
  },
);
