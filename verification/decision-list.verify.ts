import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { report } from "./support/watcher.ts";

/** Each leaves the offset at or past the end of the log, so a cursor that is trusted loses the question. */
const DAMAGE: Record<string, [RegExp, string]> = {
  beyond: [/offset=/, "offset=9"],
  garbled: [/offset=/, "offset=x"],
  older: [/version=\d+/, "version=1"],
  other: [/ident=/, "ident=9"],
  torn: [/\nident=.*/, ""],
};

export default feature(
  { needs: ["perl", "tasks-axi", "bin/fm-wake-drain.sh", "bin/fm-captain-hold.sh"], proves: ["fm-wake-drain"] },
  async (check) => {
    const { bin, claim, must, path, read, run, write } = check;
    const listed = async () => (await must(bin("fm-wake-drain.sh"))).stdout.split("\n").slice(0, -1);
    const section = (...lines: string[]) => [
      "OPEN DECISIONS (still open, folded from the durable status logs - not just the latest line):",
      ...lines,
      "OPEN DECISIONS: close one by answering it: bin/fm-send.sh <task> --resolve-key <key> '<answer>'",
    ];
    const forget = (...ids: string[]) => {
      for (const id of ids) rmSync(path(`state/${id}.status`));
    };

    report(
      check,
      "forms",
      "needs-decision: first thought",
      "blocked: the disk is full",
      "needs-decision [corr=7] [key=tags]: [key=text] two keys",
      "resolved: that mentions [key=tags] only",
      "needs-decision: which one, as in [key=prose]?",
      "  ",
      "needs-decision [key=two words]: no slug",
      "needs-decision [key=moved]: for the captain",
      "captain-held [key=moved]: tracked in the backlog",
      "blocked [key=pending-reply-1]: a worker's own words",
      "blocked [key=pending-reply-2]: pending-reply-missed: no answer",
      "resolved [key=pending-reply-2]: a worker's own words",
    );
    const folded = await claim("each documented form of a line opens or closes its own key, and no other")
      .value(await listed(), "the list")
      .equals(
        section(
          "forms [key=tags] needs-decision: [key=text] two keys",
          "forms needs-decision: which one, as in [key=prose]?",
          "forms [key=pending-reply-2] blocked: pending-reply-missed: no answer",
        ),
      );
    if (!folded) return;
    forget("forms");

    const tasks = Object.keys(DAMAGE);
    for (const id of tasks) report(check, id, "needs-decision: east or west?");
    await listed();
    for (const [id, [sound, damaged]] of Object.entries(DAMAGE)) {
      const cursor = `state/.${id}.open-decisions-cursor`;
      write(
        cursor,
        read(cursor)
          .replace(/^default\t.*/m, "")
          .replace(sound, damaged),
      );
    }
    // Without it, the place of the unread notes is taken from those cursors as well.
    rmSync(path("state/.status-presentation-cursor"));
    await claim("no question is lost by a cursor that is damaged, older or another file's")
      .value(await listed(), "the list")
      .equals(section(...tasks.map((id) => `${id} needs-decision: east or west?`)));
    forget(...tasks);

    const questions = Array.from({ length: 20 }, (_, n) => `[key=q${n + 10}]`);
    const long = "why ".repeat(60);
    report(check, "many", ...questions.map((key) => `needs-decision ${key}: ${long}`));
    const cut = questions.map((key) => `${`many ${key} needs-decision: ${long}`.slice(0, 207)} [truncated]`);
    await claim("long questions are cut, and a long list says how many it leaves out")
      .value(await listed(), "the list")
      .equals(section(...cut.slice(0, 18), "OPEN DECISIONS: 2 more omitted (byte cap)"));
    forget("many");

    for (const [id, closing] of [
      ["name", "resolved"],
      ["price", "captain-held"],
    ] as const) {
      await must(run("tasks-axi", "add", id, `Choose the ${id}`));
      await must(run("tasks-axi", "hold", id, "--kind", "captain", "--reason", "which one?"));
      report(check, "scout", `needs-decision [key=${id}]: which one?`, `${closing} [key=${id}]: dealt with`);
    }
    const backlog = read("data/backlog.md");
    await claim("a question that a log calls resolved while the backlog still holds it is pointed out, and not closed")
      .value((await listed()).join("\n"), "what was shown")
      .contains(
        /^RECORD DIVERGENCE \(.*\):\nname \[key=name\] reads resolved in scout's status log but is still held for the captain: Choose the name\nRECORD DIVERGENCE: reconcile each one .*$/,
      )
      .file("data/backlog.md")
      .equals(backlog);
  },
);
