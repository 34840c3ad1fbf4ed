import { feature } from "verify-ledger";
import { mention, startRelay, TOKEN } from "./support/relay.ts";

const AWKWARD = '-n "Größe" isn\'t\t$(date) \\ 100%\nsecond line 🚢';

export default feature(
  { needs: ["curl", "jq", "bin/fm-x-poll.sh", "bin/fm-x-reply.sh", "bin/fm-x-dismiss.sh"] },
  async (check) => {
    const { bin, claim, read, using, write } = check;
    const relay = await startRelay(check);
    const { answer, dismiss } = relay.accepted;
    const poll = () => bin("fm-x-poll.sh");
    const question = mention("req-1", { text: AWKWARD });
    relay.waiting.push(question);

    await claim("without a pairing token the relay is neither asked nor told anything", [
      "fm-x-reply",
      "agents-14-relay",
    ])
      .succeeded(await poll())
      .equals("")
      .refused(bin("fm-x-reply.sh", "req-1", "Hello"), /not configured/)
      .value(() => relay.requests, "requests to the relay")
      .equals(0);

    write(".env", "FMX_PAIRING_TOKEN=wrong\n");
    await claim("a token that the relay rejects is reported, and fetches nothing", ["fm-x-poll"])
      .succeeded(poll(), "x-mode-error relay returned HTTP 401")
      .file("state/x-inbox")
      .absent();

    write(".env", `export FMX_PAIRING_TOKEN="${TOKEN}"\r\n`);
    await claim("a mention is stored whole and announced once, though it is offered again", ["fm-x-poll"])
      .succeeded(await poll())
      .equals("x-mention req-1\n")
      .succeeded(poll())
      .equals("")
      .value(() => JSON.parse(read("state/x-inbox/req-1.json")), "the stored mention")
      .equals(question);

    await claim("a preview is kept on disk and is not posted", ["fm-x-reply"])
      .succeeded(using({ env: { FMX_DRY_RUN: "1" } }).bin("fm-x-reply.sh", "req-1", "A draft"), "DRY RUN")
      .file("state/x-outbox/req-1.json")
      .contains("A draft")
      .value(answer, "the answers")
      .equals([]);

    relay.failsWith = 503;
    await claim("an answer or a dismissal that the relay did not take is a failure", ["fm-x-reply", "fm-x-dismiss"])
      .refused(await bin("fm-x-reply.sh", "req-1", "--receipt-file", "receipt.json", "Hello"), /HTTP 503/)
      .refused(bin("fm-x-dismiss.sh", "req-1"), /HTTP 503/)
      .file("receipt.json")
      .absent()
      .file("state/x-context/req-1.json")
      .exists();
    relay.failsWith = undefined;

    await claim("an answer reaches the relay character for character", ["fm-x-reply"])
      .succeeded(using({ input: AWKWARD }).bin("fm-x-reply.sh", "req-1", "-"), "req-1")
      .value(answer, "the answers")
      .equals([{ request_id: "req-1", text: AWKWARD }]);

    relay.waiting = [mention("req-2", { platform: "discord", reply_max_chars: 100 })];
    await poll();
    const long = Array.from({ length: 30 }, (_, index) => `étape${index}`).join(" ");
    const files = ["--text-file", write("long answer.txt", long), "--image", write("chart.png", "pixels")];
    const thread = () => answer[1]?.texts ?? [];
    await claim("a long answer becomes a numbered thread within the mention's limit, with its image", ["fm-x-reply"])
      .succeeded(bin("fm-x-reply.sh", "req-2", ...files))
      .value(() => thread().map((part) => part.length <= 100 && part.slice(-5)), "the ends of the parts that fit")
      .equals(["(1/3)", "(2/3)", "(3/3)"])
      .value(
        () =>
          thread()
            .map((part) => part.slice(0, -6))
            .join(" "),
        "the thread's text",
      )
      .equals(long)
      .value(() => answer[1]?.image, "the image")
      .equals({ media_type: "image/png", data_base64: btoa("pixels") });

    relay.waiting = [mention("req-3", { text: "Thanks!" })];
    await claim("a dismissed mention is dropped with nothing posted", ["fm-x-dismiss"])
      .succeeded(await poll(), "x-mention req-3")
      .value(check.exists("state/x-context/req-3.json"), "whether its thread was on record")
      .equals(true)
      .succeeded(bin("fm-x-dismiss.sh", "req-3"), "req-3")
      .value(dismiss, "the dismissals")
      .equals([{ request_id: "req-3" }])
      .file("state/x-context/req-3.json")
      .absent();

    relay.waiting = [mention("../escape")];
    await claim("an id that is a path, and an empty answer, are refused", ["fm-x-reply", "fm-x-dismiss"])
      .succeeded(await poll())
      .equals("")
      .file("state/escape.json")
      .absent()
      .refused(bin("fm-x-reply.sh", "../escape", "Hello"), /unsafe request_id/)
      .refused(bin("fm-x-dismiss.sh", "../escape"), /unsafe request_id/)
      .refused(bin("fm-x-reply.sh", "req-1", " \n"), /empty reply text/)
      .value(() => [answer.length, dismiss.length], "answers and dismissals")
      .equals([2, 1]);
  },
);
