import { symlinkSync } from "node:fs";
import { feature } from "verify-ledger";
import { openReview } from "./support/review.ts";
import { resultOf, sweepAtEnd } from "./support/sources.ts";
import { handleWakes, hurryWatcher, PATIENCE_SEC, QUEUE, watch } from "./support/watcher.ts";

const LAVISH = ["fm-procevent-lavish"];

export default feature(
  {
    needs: [
      "perl",
      "ps",
      "bin/fm-procevent-lavish.sh",
      "bin/fm-procevent.sh",
      "bin/fm-watch.sh",
      "bin/fm-wake-drain.sh",
    ],
  },
  async (check) => {
    const { bin, claim, list, must, path } = check;
    const lavish = (...args: string[]) => bin("fm-procevent-lavish.sh", ...args);
    const review = openReview(check);
    hurryWatcher(check);
    sweepAtEnd(check, check);

    await claim("a page that does not exist is refused", LAVISH).refused(
      lavish("arm", path("data/nothing.html")),
      "artifact does not exist",
    );

    symlinkSync(review.page, path("link.html"));
    const armed = await lavish("arm", review.page);
    const id = /^armed: (\S+)$/m.exec(armed.stdout)?.[1] ?? "no-id";
    const source = `state/procevent/${id}.source`;
    const listening = await claim("a page is listened to once, under whichever name it is given", [
      ...LAVISH,
      "fm-procevent",
    ])
      .succeeded(armed)
      .succeeded(lavish("arm", "link.html"), `armed: ${id}`)
      .value(() => list("state/procevent"), "the sources")
      .equals([`${id}.source`])
      .file(source)
      .contains("lavish-axi\npoll\n", "plan review.html");
    if (!listening) return;

    review.send([
      { tag: "choice", question: "engine", answer: "Postgres" },
      { tag: "choice", question: "engine", answer: 'SQLite, "for now"\nat least' },
      { tag: "message", question: "merge", answer: "yes" },
    ]);
    const woke = await claim("the captain's feedback is kept on disk and wakes the first mate", [...LAVISH, "fm-watch"])
      .succeeded(await watch(check), /^check: /m)
      .file(resultOf(id))
      .contains("for now")
      .file(QUEUE)
      .contains(`\tcheck\tprocevent:${id}:1\t`)
      .within(PATIENCE_SEC / 4);
    if (!woke) return;

    await claim("the last choice for a question counts, and a typed message never passes for a choice", LAVISH)
      .succeeded(lavish("answers", resultOf(id)))
      .equals('engine\tSQLite, "for now" at least\tAnswer\n');

    await claim("ordinary feedback does not end the review", LAVISH)
      .succeeded(lavish("classify", resultOf(id)))
      .equals("feedback\n")
      .file(source)
      .exists();
    await must(bin("fm-procevent.sh", "handled", id, "1"));
    await handleWakes(check);

    review.send([{ tag: "message", question: "thanks", answer: "that is all" }], { end: true });
    await claim("the feedback that ends a review is kept too, and the listening stops", [...LAVISH, "fm-procevent"])
      .succeeded(await watch(check), /^check: /m)
      .file(resultOf(id, 2))
      .contains("that is all")
      .file(source)
      .absent()
      .within(PATIENCE_SEC / 2);
  },
);
