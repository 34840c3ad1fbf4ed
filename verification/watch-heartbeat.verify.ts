import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { age, RESTED, successiveWatchers } from "./support/watch-rounds.ts";
import { QUEUE, report } from "./support/watcher.ts";

const LAST = "state/.last-heartbeat";
const STREAK = "state/.heartbeat-streak";
const SEEN = "state/.hb-surfaced-greet";

export default feature({ needs: ["bin/fm-watch.sh"], proves: ["fm-watch"] }, async (check) => {
  const { claim, path, write } = check;
  const { wake, rest, queued, logged } = successiveWatchers(check);
  const lastReview = (minutes: number) => age(path(LAST), minutes / 60);
  const reviewWakes = (text: string) =>
    claim(text)
      .succeeded(wake())
      .equals("heartbeat\n")
      .value(queued, "the new rows of the queue")
      .equals(["heartbeat heartbeat: heartbeat"]);

  report(check, "greet", "done: ready in branch");
  report(check, "parse", "working: rebased onto merged work");
  const started = await claim("a watcher starts the clock for the periodic review")
    .succeeded(wake(), /^signal: /)
    .file(LAST)
    .exists()
    .value(
      () =>
        check
          .read(QUEUE)
          .match(/(?<=^\d+\t)\d+/gm)
          ?.slice(0, 2),
      "the numbers of the first rows",
    )
    .equals(["1", "2"]);
  if (!started) return;
  queued();

  lastReview(11);
  await claim("after ten minutes a review that finds nothing new wakes nobody")
    .value(await rest(logged("absorbed heartbeat")), "the watcher")
    .equals(RESTED)
    .file(STREAK)
    .equals("1\n");

  rmSync(path(SEEN));
  lastReview(11);
  await claim("the next review then waits twice as long")
    .value(await rest(() => true), "the watcher")
    .equals(RESTED)
    .file(STREAK)
    .equals("1\n");

  lastReview(21);
  await reviewWakes("a review wakes the first mate for a result that it was not told of");
  await claim("that result, and no mere progress, is then noted as seen, and the clock starts again")
    .file(SEEN)
    .equals("done: ready in branch")
    .file("state/.hb-surfaced-parse")
    .absent()
    .value(await rest(() => true, { FM_HEARTBEAT_MAX: "600" }), "the next watcher")
    .equals(RESTED)
    .file(STREAK)
    .equals("2\n");

  write("state/.afk", "");
  write(STREAK, "64\n");
  lastReview(121);
  await reviewWakes("while the captain is away every review is passed on, and none waits over two hours");
  await claim("that starts the clock again too")
    .value(await rest(() => true), "the next watcher")
    .equals(RESTED);
});
