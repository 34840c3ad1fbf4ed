import { feature } from "verify-ledger";
import { openReview } from "./support/review.ts";
import { resultOf, sweepAtEnd } from "./support/sources.ts";
import { PATIENCE_SEC } from "./support/watcher.ts";

export default feature(
  { needs: ["perl", "ps", "bin/fm-procevent-lavish.sh", "bin/fm-procevent.sh"] },
  async (check) => {
    const { bin, claim, must, read, using, waitFor } = check;
    const review = openReview(check);
    sweepAtEnd(check, check);

    await must(bin("fm-procevent-lavish.sh", "arm", review.page));
    const id = (await must(bin("fm-procevent-lavish.sh", "source-id", review.page))).stdout.trim();
    review.send([{ tag: "choice", question: "name", answer: "café" }], { end: true });
    await must(using({ timeoutSec: PATIENCE_SEC }).bin("fm-procevent.sh", "start", id));
    await waitFor("the captured answer", () => read(resultOf(id)).includes("café"), 0);
    const answers = await must(bin("fm-procevent-lavish.sh", "answers", resultOf(id)));
    await waitFor("an answer to the question", () => answers.stdout.startsWith("name\tcaf"), 0);

    await claim("an answer with an accent is read as the captain wrote it [known]", ["feature-accented-review-answer"])
      .value(answers.stdout, "the answers")
      .contains("name\tcafé\t");
  },
);
