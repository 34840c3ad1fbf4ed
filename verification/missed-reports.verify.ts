import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { fieldLines, setUpPaintedCrew } from "./support/painted-crew.ts";
import { MARK, PENDING, standingOf, tokensIn } from "./support/pending-replies.ts";
import { besideHome } from "./support/secondmate.ts";
import { handleWakes, hurryWatcher, report } from "./support/watcher.ts";

const SENDING = { delivered_epoch: 1, phase: "recovery_sending", recovery_attempted_epoch: 2 };

/** What a crash left, the record's fields, the note of the attempt, where it stands next, and the blocker raised. */
const LEFT_BEHIND: [string, Record<string, string | number>, string, string, string?][] = [
  ["a delivery that was confirmed and not recorded", {}, "confirmed=1", "awaiting_report, delivered"],
  ["an old attempt with no outcome", {}, "attempted=1", "escalated, undelivered, attempted", "delivery-unknown"],
  ["a reminder whose sender died", SENDING, "", "escalated, delivered", "recovery-delivery-unknown"],
  [
    "a reminder that failed",
    { ...SENDING, recovery_delivery_outcome: "failed" },
    "",
    "escalated, delivered",
    "recovery-delivery-failed",
  ],
];

export default feature(
  { needs: ["tmux", "bin/fm-send.sh", "bin/fm-watch.sh", "bin/fm-wake-drain.sh", "bin/fm-pending-reply-lib.sh"] },
  async (check) => {
    const { bin, claim, home, must, path, read, write } = check;
    const crew = setUpPaintedCrew(check);
    const mate = besideHome(check, "mate");
    const id = await crew.seat({ fields: { kind: "secondmate", home: mate } });
    hurryWatcher(check);
    let rounds = 0;
    /** The watcher looks at the requests first, and then ends on the report. */
    const round = async () => {
      if (rounds > 0) await handleWakes(check);
      report(check, "clock", `done: round ${++rounds}`);
      await must(bin("fm-watch.sh"));
    };

    await must(check.using({ env: { FM_PENDING_REPLY_GRACE_SECS: "0" } }).bin("fm-send.sh", id, "Check the prices"));
    const token = String(tokensIn(check)[0]);
    const [record, status] = [`${PENDING}/${token}`, `state/${id}.status`];
    const standing = () => standingOf(check, token);
    const unrelated = `working [corr=${"f".repeat(16)}]: something else\n`;
    write(status, unrelated);
    write(`${mate}/state/own.status`, `done [corr=${token}]: written in the wrong home\n`);

    const tokenOf = (index: number) => String(index).repeat(16);
    for (const [index, [, fields, attempt]] of LEFT_BEHIND.entries()) {
      const [corr_id, task_id] = [tokenOf(index), `crashed${index}`];
      const parent_status = write(`state/${task_id}.status`, "");
      const request = { corr_id, task_id, parent_home: home, parent_status, request_summary: "Check", grace_secs: 120 };
      write(`${PENDING}/${corr_id}`, fieldLines({ ...request, phase: "awaiting_report", ...fields }));
      if (attempt) write(`${PENDING}/.delivery-confirmed-${corr_id}`, `${attempt}\n`);
    }
    const blocker = (corr: string, task: string, why: string, request: string) =>
      `blocked [key=pending-reply-${corr}]: pending-reply-${why}: task=${task} pending-reply-id=${corr} request=${request}\n`;

    await round();
    for (const [index, [left, , , stands, why]] of LEFT_BEHIND.entries()) {
      await claim(`${left} is ${why ? "raised as a blocker" : "put right in silence"}`, ["fm-watch"])
        .value(standingOf(check, tokenOf(index)), "the request")
        .equals(stands)
        .file(`state/crashed${index}.status`)
        .equals(why ? blocker(tokenOf(index), `crashed${index}`, why, "Check") : "");
      rmSync(path(PENDING, tokenOf(index)));
    }
    const reminded = await claim(
      "a second mate at rest that has not reported here is asked again, under the same token",
      ["fm-watch", "fm-send"],
    )
      .value(() => crew.workerLog(id).slice(2).join("\n"), "what it was told next")
      .contains(`${MARK}corr=${token} REPOST REQUIRED`, /Original request: Check the prices$/)
      .value(standing, "the request")
      .equals("recovery_sent, delivered")
      .value(() => tokensIn(check), "the requests")
      .equals([token])
      .file(record)
      .contains("wrong_home_hits=1\n", "recovery_delivery_outcome=confirmed\n")
      .file(status)
      .equals(unrelated)
      .within(10);
    if (!reminded) return;

    await round();
    const raised = unrelated + blocker(token, id, "missed", "Check the prices");
    await claim("when that goes unanswered too, the first mate gets a blocker and the mate is left alone", ["fm-watch"])
      .value(standing, "the request")
      .equals("escalated, delivered")
      .file(status)
      .equals(raised)
      .file(record)
      .contains("wrong_home_hits=1\n")
      .value(crew.workerLog(id).length, "the lines in its log")
      .equals(3);

    report(check, id, `done [corr=${token}]: see data/prices/report.md`);
    const answered = read(status);
    await round();
    const closing = `pending-reply-resolved: task=${id} pending-reply-id=${token} via=document`;
    await claim("a late report settles the request and closes that blocker", ["fm-watch"])
      .value(standing, "the request")
      .equals("resolved, delivered")
      .file(record)
      .contains(/^resolved_epoch=\d+$/m, /^escalation_closed_epoch=\d+$/m)
      .file(status)
      .equals(`${answered}resolved [key=pending-reply-${token}]: ${closing}\n`);
  },
);
