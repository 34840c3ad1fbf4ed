import { createHash } from "node:crypto";
import { feature } from "verify-ledger";

const ROWS = ["fm-captain-hold"];
const BACKLOG = "data/backlog.md";
/** It has a quote, a tab, a backslash, non-ASCII letters, and lines that look like the backlog's own. */
const ANSWER = ['Use "SQLite"\tnot C:\\pg, ça suffit 船長', "## Queued", "- [ ] forged - not a task"];

export default feature(
  { needs: ["perl", "tasks-axi", "bin/fm-captain-hold.sh"] },
  async ({ bin, run, using, claim, must, read, write }) => {
    const hold = (id: string, reason: string) =>
      bin("fm-captain-hold.sh", "hold", id, "--title", `Decide ${id}`, "--reason", reason);
    const answer = (id: string, text: string, ...flags: string[]) =>
      bin("fm-captain-hold.sh", "answer", id, "--decision-file", write("answer.txt", text), ...flags);
    const words = ANSWER.join("\n");

    const held = await claim("a question for the captain waits in the backlog", ROWS)
      .succeeded(hold("database", "cost or speed"), "database")
      .file(BACKLOG)
      .contains(/^- \[ \] database - Decide database.*cost or speed.*captain/m);
    if (!held) return;
    const waiting = read(BACKLOG);

    await claim("a reason that would break the backlog's line is refused", ROWS)
      .refused(hold("colour", "red (or blue)"), "must not contain parentheses")
      .refused(hold("colour", "red\nor blue"), "must be one line")
      .file(BACKLOG)
      .equals(waiting);
    await claim("an empty answer is refused, and the question keeps waiting", ROWS)
      .refused(answer("database", "\n"), "must not be empty")
      .file(BACKLOG)
      .equals(waiting);

    await claim("an answer closes the question with the captain's exact words", ROWS)
      .succeeded(answer("database", `${words}\n`), "answered: database")
      .file(BACKLOG)
      .contains(/^- \[x\] database /m, createHash("sha256").update(words).digest("hex"))
      .contains(ANSWER.map((line) => `  ${line}\n`).join(""))
      .lacks(/^- \[ \] /m);
    const closed = read(BACKLOG);

    await claim("the same answer again changes nothing", ROWS)
      .succeeded(answer("database", words), "answered: database")
      .file(BACKLOG)
      .equals(closed);
    await claim("a different answer is refused, and the first one stands", ROWS)
      .refused(answer("database", "Use Postgres"), "records a different captain decision")
      .file(BACKLOG)
      .equals(closed);
    await claim("a closed question cannot be held again", ROWS)
      .refused(hold("database", "second thoughts"), "already closed")
      .file(BACKLOG)
      .equals(closed);

    await must(run("tasks-axi", "add", "launch", "Decide launch"));
    await must(hold("launch", "needs a go"));
    const keyed = using({ input: "launch\tgo ahead\tGo\trelease\nnobody\tyes\t\n" });
    await claim("a batch of answers releases held work, and reports a key that names no task", ROWS)
      .refused(keyed.bin("fm-captain-hold.sh", "answers", "--source", "the board"), "closed=1 skipped=1")
      .contains("skipped: nobody")
      .file(BACKLOG)
      .contains(/^- \[ \] launch /m, "Resolution mode: released", "through the board", "Answer: go ahead")
      .lacks(/^- \[ \] launch .*needs a go/m);
  },
);
