import { rmSync, statSync } from "node:fs";
import { feature } from "verify-ledger";
import { cleanRefusals, complaintsOf } from "./support/clean-refusal.ts";
import { setUpPaintedCrew, writeMeta } from "./support/painted-crew.ts";
import { MARK, PENDING, standingOf, tokensIn } from "./support/pending-replies.ts";
import { MATE } from "./support/remote.ts";
import { CONTROL, REMOTE_META, scriptedHost } from "./support/scripted-host.ts";

const fields = { kind: "secondmate" };

export default feature(
  { needs: ["git", "tmux", "bin/fm-send.sh", "bin/fm-on.sh", "bin/fm-pending-reply-lib.sh"], proves: ["fm-send"] },
  async (check) => {
    const { claim, path, write } = check;
    const crew = setUpPaintedCrew(check);
    const host = await scriptedHost(check);
    const id = await crew.seat({ fields });
    const refuses = cleanRefusals(check);
    const lastLine = () => crew.workerLog(id).at(-1);
    /** Sends, and finds the requests that are newly awaited. */
    const send = async (...args: string[]) => {
      const earlier = tokensIn(check);
      const ran = await host.bin("fm-send.sh", ...args);
      const tokens = tokensIn(check).filter((token) => !earlier.includes(token));
      return { ran, token: String(tokens[0]), awaited: tokens.map((token) => standingOf(check, token)) };
    };
    const fails = (task: string) => () => host.bin("fm-send.sh", task, "Check");

    write(PENDING, "A file where the folder belongs\n");
    await refuses("a request that cannot be recorded is not sent", fails(id), "failed to create parent pending-reply");
    rmSync(path(PENDING));

    const long = `Check\tthe ${"long ".repeat(30)}menu`;
    const first = await send(id, long);
    const delivered = await claim("a request is marked, and awaited in a private folder with a short summary")
      .succeeded(first.ran)
      .value(() => crew.workerLog(id), "its log")
      .equals(["<started>", `${MARK}corr=${first.token} ${long}`])
      .value(first.awaited, "what is newly awaited")
      .equals(["awaiting_report, delivered"])
      .file(`${PENDING}/${first.token}`)
      .contains(`request_summary=${long.replace("\t", " ").slice(0, 117)}...\n`, `task_id=${id}\n`, "grace_secs=120\n")
      .contains(`parent_status=${path(`state/${id}.status`)}\n`)
      .value(() => statSync(path(PENDING)).mode & 0o777, "the folder's mode")
      .equals(0o700)
      .within(10);
    if (!delivered) return;

    const reminder = await send(id, `corr=${first.token}  Any news?`);
    await claim("a reminder under an open token keeps that token, and adds no record")
      .succeeded(reminder.ran)
      .value(lastLine, "its last line")
      .equals(`${MARK}corr=${first.token} Any news?`)
      .value(reminder.awaited, "what is newly awaited")
      .equals([])
      .within(10);
    const direct = await send(`firstmate:fm-${id}`, "Just between us");
    await claim("what is sent to its window by name is not marked, and not awaited")
      .succeeded(direct.ran)
      .value(lastLine, "its last line")
      .equals("Just between us")
      .value(direct.awaited, "what is newly awaited")
      .equals([])
      .within(10);

    const stuck = await send(await crew.seat({ fields, screen: ["› Check"] }), `corr=${first.token} Check`);
    await claim("another mate's token is not reused, and a request that may have arrived stays awaited")
      .refused(stuck.ran, { status: 3, says: "submission is unconfirmed" })
      .value(stuck.awaited, "what is newly awaited")
      .equals(["awaiting_report, undelivered, attempted"]);
    const exited = await crew.seat({ fields, screen: ["$ "] });
    await refuses("a request to a screen that proves nothing is not awaited", fails(exited), "verdict=unknown");
    writeMeta(check, "closed", { ...fields, window: "firstmate:fm-closed" });
    await refuses("nor is one to a closed window", fails("closed"), "text not sent to firstmate:fm-closed");

    writeMeta(check, MATE, REMOTE_META);
    const remote = await send(MATE, "Check");
    await claim("a request to a remote second mate goes to its host, marked and awaited in the same way")
      .succeeded(remote.ran)
      .value(host.takeRequests(), "the host's requests")
      .equals([[CONTROL, "send", MATE, `${MARK}corr=${remote.token} Check`]])
      .value([...remote.awaited, ...complaintsOf(remote.ran)], "what is newly awaited, and its complaints")
      .equals(["awaiting_report, delivered"]);

    host.answer(CONTROL, 3, "error: from the far side");
    const status = write(`state/${MATE}.status`, "needs-decision [key=soup]: soup?\n");
    const queued = await send(MATE, "--resolve-key", "soup", "Yes");
    await claim("what its host typed but could not confirm counts as delivered, and closes its question")
      .succeeded(queued.ran, "This is not a failure - do not resend")
      .lacks("from the far side")
      .value(queued.awaited, "what is newly awaited")
      .equals(["awaiting_report, delivered"])
      .file(status)
      .equals("needs-decision [key=soup]: soup?\nresolved [key=soup]: answered: Yes\n");

    host.answer(CONTROL, 255);
    const lost = await send(MATE, "Check");
    await claim("after a lost connection the request is kept as unknown")
      .refused(lost.ran, { status: 1, says: "is unknown; do not resend" })
      .value(lost.awaited, "what is newly awaited")
      .equals(["delivery_unknown, undelivered, attempted"]);

    host.answer(CONTROL, 1, "error: from the far side");
    await refuses("one that its host refused is not awaited", fails(MATE), ["far side", `not sent to remote:${MATE}`]);
    const interrupt = () => host.bin("fm-send.sh", MATE, "--key", "Escape");
    await refuses("a key that its host refused is an error", interrupt, ["far side", "not sent to remote secondmate"]);
    host.answer(CONTROL, 0);
    host.takeRequests();
    await claim("a key goes to its host unmarked")
      .succeeded(interrupt())
      .value(host.takeRequests, "the host's requests")
      .equals([[CONTROL, "key", MATE, "Escape"]]);
  },
);
