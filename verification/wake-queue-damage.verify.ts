import { statSync } from "node:fs";
import { feature } from "verify-ledger";
import { debris } from "./support/watch-rounds.ts";
import { acknowledgementIn, hurryWatcher, QUEUE, report, watch } from "./support/watcher.ts";

const EPISODE = "state/.watcher-down";
const TORN = "1767225600\t7\tsig\n";
const row = (sequence: number, kind: string, key: string, reason: string) =>
  `1767225600\t${sequence}\t${kind}\t${key}\t${reason}\n`;
const ROWS = [
  row(1, "signal", "greet.status", "signal: first"),
  row(2, "heartbeat", "heartbeat", "heartbeat"),
  row(3, "signal", "greet.status", "signal: second"),
  row(4, "signal", "parse.turn-ended", "signal: turn"),
  row(5, "signal", "../outside.status", "signal: elsewhere"),
  row(6, "heartbeat", "heartbeat", "heartbeat"),
];

export default feature(
  { needs: ["perl", "bin/fm-watch.sh", "bin/fm-wake-drain.sh"], proves: ["fm-wake-drain"] },
  async (check) => {
    const { bin, claim, list, read, write } = check;
    const drain = (...args: string[]) => bin("fm-wake-drain.sh", ...args);
    const whole = ROWS.join("") + TORN;
    hurryWatcher(check);
    write(QUEUE, whole);
    report(check, "greet", "working: half\tway", "", "done: ready");
    report(check, "parse", "working: reading");
    write("outside.status", "done: not a task of this home\n");

    const first = await drain();
    const event = (which: string) => `wake annotation: ${which}, not current state`;
    const adopted = await claim("a queue left by an older firstmate is shown, each wake once and in its latest words")
      .succeeded(first, "--ack-through 7 ")
      .value(first.stdout.split(/(?<=\n)/), "what was shown")
      .equals([
        ...[2, 5, 3, 4].map((index) => ROWS[index]),
        `${event("unread wake-EVENT since last drain")}: greet.status: working: half way\n`,
        `${event("latest wake-EVENT observed at drain")}: greet.status: done: ready\n`,
        `${event("latest wake-EVENT observed at drain")}; historical / not necessarily the triggering event: parse.status: working: reading\n`,
      ])
      .file(EPISODE)
      .contains(/^pending:handling:\S+\n$/)
      .value(debris(check), "what it left lying")
      .equals([]);
    if (!adopted) return;

    const generation = acknowledgementIn(first).slice(2);
    await claim("a call that is not exactly an acknowledgement removes nothing")
      .refused(await drain("--all"), { status: 2, says: "usage:" })
      .refused(await drain("--ack-through", "7", "--recovery-generation", "a/b"), {
        status: 2,
        says: "invalid recovery generation",
      })
      .refused(await drain("--ack-through", "7", ...generation, "now"), { status: 2, says: "unexpected" })
      .file(QUEUE)
      .equals(whole);

    const left = ROWS.slice(3).join("") + TORN;
    await claim("an acknowledgement removes the rows up to its number, and leaves the rest to be handled")
      .succeeded(drain("--ack-through", "3", ...generation))
      .equals("")
      .file(QUEUE)
      .equals(left)
      .file(EPISODE)
      .contains(/^pending:handling:/);
    await claim("the queue and its record are private, and no lock is left")
      .value(
        [QUEUE, EPISODE].map((file) => statSync(check.path(file)).mode & 0o777),
        "their modes",
      )
      .equals([0o600, 0o600])
      .value(debris(check), "what was left lying")
      .equals([]);

    write(EPISODE, "half a li");
    await claim("with the record of the handling damaged, a drain refuses and keeps the queue")
      .refused(drain(), { status: 1, says: "durable wakes have invalid recovery state" })
      .value(() => debris(check), "what it left lying")
      .equals([])
      .file(QUEUE)
      .equals(left);
    const setAside = () => list("state").filter((name) => name.startsWith(".watcher-down.invalid."));
    await claim("the next watcher sets the damaged record aside, and wakes the first mate", ["fm-watch"])
      .succeeded(watch(check))
      .equals("check: rearm-resurface\n")
      .value(() => setAside().map((folder) => read(`state/${folder}/marker`)), "what was set aside")
      .equals(["half a li"])
      .value(() => debris(check), "what it left lying")
      .equals([]);

    const again = await drain();
    await claim("then the wakes are shown and acknowledged as usual, and a torn row is never thrown away")
      .succeeded(again, "signal: turn")
      .succeeded(drain(...acknowledgementIn(again)))
      .equals("")
      .file(QUEUE)
      .equals(TORN);

    write(QUEUE, row(8, "check", "deploy", "check: live"));
    write(EPISODE, "acked:handling:old\n");
    await claim("a wake that outlived its acknowledgement is brought up by the next watcher", ["fm-watch"])
      .succeeded(watch(check))
      .equals("check: rearm-resurface\n")
      .file(EPISODE)
      .contains(/^announced:downtime:\d/);
    write(EPISODE, "acked:handling:old\n");
    await claim("or by the next drain, which asks for a new acknowledgement")
      .succeeded(drain(), "check: live", /--ack-through 8 --recovery-generation \d/)
      .file(EPISODE)
      .contains(/^pending:handling:\d/);
  },
);
