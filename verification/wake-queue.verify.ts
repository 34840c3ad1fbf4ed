import { feature } from "verify-ledger";
import { acknowledgementIn, handleWakes, hurryWatcher, PATIENCE_SEC, QUEUE, report, watch } from "./support/watcher.ts";

const DRAINED = ["fm-wake-drain"];
const AWKWARD = `done: "naïve" isn't $(slow) -n 100%s \\n 日本`;

export default feature(
  { needs: ["bin/fm-watch.sh", "bin/fm-wake-drain.sh", "bin/fm-watch-checkpoint.sh"] },
  async (check) => {
    const { bin, claim } = check;
    const drain = (...args: string[]) => bin("fm-wake-drain.sh", ...args);
    const checkpoint = (seconds: number) => bin("fm-watch-checkpoint.sh", "--seconds", String(seconds));
    hurryWatcher(check);

    report(check, "greet", AWKWARD);
    const woke = await claim("a worker's report wakes the watcher, which queues it", ["fm-watch"])
      .succeeded(watch(check), /^signal: .*greet\.status$/m)
      .file(QUEUE)
      .contains(/^\d+\t\d+\tsignal\tgreet\.status\tsignal: /m);
    if (!woke) return;

    await claim("a new watcher brings up a wake that nobody has looked at", ["fm-watch"]).succeeded(
      watch(check),
      "check: rearm-resurface",
    );

    const first = await drain();
    const shown = await claim("a drain shows the wake once, with the worker's exact words", DRAINED)
      .succeeded(first, AWKWARD, "WAKE_ACK_REQUIRED")
      .value(first.stdout.match(/\tsignal\tgreet\.status\t/g)?.length, "the number of wakes shown")
      .equals(1);
    if (!shown) return;

    const again = await drain();
    await claim("a wake comes back until it is acknowledged", DRAINED)
      .succeeded(again, "\tsignal\tgreet.status\t")
      .file(QUEUE)
      .contains("greet.status");

    const ack = acknowledgementIn(again);
    await claim("an acknowledgement that is cut short or malformed is refused, and removes nothing", ["fm-wake-drain"])
      .refused(await drain(...ack.slice(0, 2)), { status: 2, says: "requires its recovery generation" })
      .refused(await drain("--ack-through", "-1", ...ack.slice(2)), {
        status: 2,
        says: "invalid acknowledgement sequence",
      })
      .file(QUEUE)
      .contains("greet.status");

    await claim("the acknowledgement empties the queue", DRAINED)
      .succeeded(await drain(...ack))
      .file(QUEUE)
      .equals("");

    report(check, "parse", "failed: the tests do not pass");
    await claim("a checkpoint passes on a new report, and not the one already handled", [
      "fm-watch-checkpoint",
      "fm-watch",
    ])
      .succeeded(checkpoint(PATIENCE_SEC), /^signal: .*parse\.status$/m)
      .lacks("greet.status")
      .file(QUEUE)
      .contains("\tsignal\tparse.status\t");

    await claim("an old acknowledgement leaves a newer wake in the queue", DRAINED)
      .succeeded(drain(...ack), "a newer recovery episode is pending")
      .file(QUEUE)
      .contains("\tsignal\tparse.status\t");

    await claim("the next drain shows the newer wake, and not the acknowledged one", DRAINED)
      .succeeded(await handleWakes(check), "\tsignal\tparse.status\t")
      .lacks("greet.status");

    await claim("a checkpoint with nothing to report ends on time, and queues nothing", ["fm-watch-checkpoint"])
      .refused(checkpoint(1), { status: 124, says: "no actionable wake within 1s" })
      .file(QUEUE)
      .equals("");

    await claim("a checkpoint of no length is refused", ["fm-watch-checkpoint"]).refused(checkpoint(0), {
      status: 2,
      says: "greater than zero",
    });
  },
);
