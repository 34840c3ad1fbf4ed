import { feature } from "verify-ledger";
import { BINDING, PROMISE, promiseReply, REQUEST, WORK } from "./support/promise.ts";
import { mention, pair, startRelay } from "./support/relay.ts";

const RECORDS = "state/public-followup";
const RESULT = 'Merged: the café\'s "menu" is right again.';

export default feature(
  {
    needs: [
      "curl",
      "jq",
      "tasks-axi",
      "bin/fm-public-followup.sh",
      "bin/fm-public-followup-emit.sh",
      "bin/fm-x-poll.sh",
    ],
  },
  async (check) => {
    const { bin, claim, home, list, must } = check;
    const relay = await startRelay(check);
    const posts = relay.accepted.followup;
    const promise = (...args: string[]) => bin("fm-public-followup.sh", ...args);
    const report = (work: string) =>
      bin(
        "fm-public-followup-emit.sh",
        ...["--home", home, "--obligation", PROMISE, "--relation", "rel-code", "--source-home", "main"],
        ...["--work-id", work, "--generation", "1", "--outcome", "pr-merged"],
        ...["--deliverable", "pr_url=https://github.com/example/demo/pull/7"],
        ...["--outcome-text", RESULT.replace(" ", "\n\t")],
      );
    await promiseReply(check, home);

    await claim("a home without a pairing token cannot take on a public promise", ["fm-public-followup"])
      .refused(promise("register", PROMISE, ...BINDING), /has not opted into/)
      .file(RECORDS)
      .absent();

    pair(check);
    relay.waiting.push(mention(REQUEST));
    await must(bin("fm-x-poll.sh"));
    const registered = await claim("a promise is kept on disk and listed as owed", [
      "fm-public-followup",
      "agents-14-relay",
    ])
      .succeeded(await promise("register", PROMISE, ...BINDING))
      .file(`${RECORDS}/registry/${PROMISE}`)
      .contains(`work_id=${WORK}`, `request_id=${REQUEST}`)
      .succeeded(promise("pending"), `unresolved ${PROMISE} state=pending-work`);
    if (!registered) return;

    await claim("until the work reports, nothing is posted and the work may not be cleaned up", ["fm-public-followup"])
      .refused(promise("deliver", PROMISE), /still waiting on its bound work/)
      .refused(promise("guard-work", "main", WORK), { status: 3, says: PROMISE })
      .value(posts, "the follow-ups")
      .equals([]);

    await claim("a result from other work is refused", ["fm-public-followup-emit"])
      .refused(report("other-task"), /other-task/)
      .value(() => list(`${RECORDS}/events`), "the waiting results")
      .equals([]);

    const first = await report(WORK);
    await claim("a result that is reported twice is stored once, and the next poll announces it", [
      "fm-public-followup-emit",
      "fm-x-poll",
    ])
      .succeeded(first)
      .succeeded(await report(WORK))
      .equals(first.output)
      .value(() => list(`${RECORDS}/events`), "the waiting results")
      .equals([`${first.stdout.trim()}.json`])
      .succeeded(bin("fm-x-poll.sh"), "public-followup terminal results are waiting");

    await claim("taking in the result makes the reply ready, and posts nothing yet", ["fm-public-followup"])
      .succeeded(promise("consume"), `ready ${PROMISE} ${REQUEST} x`)
      .value(() => list(`${RECORDS}/events`), "the waiting results")
      .equals([])
      .value(posts, "the follow-ups")
      .equals([]);

    relay.failsWith = 503;
    await claim("a post that fails leaves the promise owed", ["fm-public-followup"])
      .refused(await promise("deliver", PROMISE), /recorded as retryable/)
      .succeeded(promise("pending"), `unresolved ${PROMISE} state=retry-due`);
    relay.failsWith = undefined;

    await claim("the result is posted in the original thread as one line, once, and the promise is closed", [
      "fm-public-followup",
      "agents-14-relay",
    ])
      .succeeded(await promise("deliver", PROMISE), `delivered ${PROMISE} request=${REQUEST}`)
      .succeeded(promise("deliver", PROMISE), "already delivered")
      .value(posts, "the follow-ups")
      .equals([{ request_id: REQUEST, text: RESULT }])
      .file(`${RECORDS}/registry/${PROMISE}`)
      .absent()
      .file("data/backlog.md")
      .contains(`- [x] ${PROMISE}`);
  },
);
