import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { mention, pair, startRelay } from "./support/relay.ts";

const UPDATE = '-n The "Größe" fix isn\'t\t$(done)\nyet';
const EIGHT_DAYS = 8 * 24 * 3600;

export default feature(
  {
    needs: [
      "curl",
      "jq",
      "git",
      "tmux",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
      "bin/fm-x-poll.sh",
      "bin/fm-x-link.sh",
      "bin/fm-x-followup.sh",
      "bin/fm-x-reply.sh",
    ],
  },
  async (check) => {
    const { bin, claim, must, read, using } = check;
    const relay = await startRelay(check);
    const crew = setUpCrew(check);
    pair(check);
    relay.waiting.push(mention("req-1", { platform: "discord", reply_max_chars: 1900 }));
    await must(bin("fm-x-poll.sh"));
    await crew.project();
    const { id } = await crew.spawn();
    const meta = `state/${id}.meta`;
    const unlinked = read(meta);
    const posts = relay.accepted.followup;
    const post = (text: string, ...flags: string[]) =>
      using({ input: text }).bin("fm-x-followup.sh", id, ...flags, "-");
    const link = (request: string, ...flags: string[]) => bin("fm-x-link.sh", id, request, ...flags);
    const carried = (count: number, age: number) => [
      ...["--carry-count", String(count), "--carry-ts", String(Math.floor(Date.now() / 1000) - age)],
      ...["--carry-platform", "discord", "--carry-max", "1900"],
    ];

    await claim("an unknown task, and a mention id that is a path, cannot be linked", ["fm-x-link"])
      .refused(await bin("fm-x-link.sh", "nobody", "req-1"), /no such task/)
      .refused(link("../req-1"), /unsafe request_id/)
      .file(meta)
      .equals(unlinked);

    await claim("a task is linked to its mention, with the limits of that thread", ["fm-x-link"])
      .succeeded(await link("req-1"))
      .file(meta)
      .contains(unlinked, "x_request=req-1\n", "x_followups=0\n", "x_platform=discord\n", "x_reply_max_chars=1900\n");

    await claim("an update is posted in that thread character for character, and counted", [
      "fm-x-followup",
      "fm-x-reply",
    ])
      .succeeded(await bin("fm-x-followup.sh", "--check", id), "req-1")
      .succeeded(post(UPDATE))
      .value(posts, "the follow-ups")
      .equals([{ request_id: "req-1", text: UPDATE }])
      .file(meta)
      .contains("x_followups=1\n");

    relay.failsWith = 503;
    await claim("an update that the relay did not take is not counted, and can be tried again", ["fm-x-followup"])
      .refused(post("Lost"), /left the link in place/)
      .file(meta)
      .contains("x_request=req-1\n", "x_followups=1\n");
    relay.failsWith = undefined;

    await claim("the final update ends the link, and nothing is posted after it", ["fm-x-followup"])
      .succeeded(await post("Shipped", "--final"))
      .succeeded(post("One more"), "nothing to post")
      .value(() => posts.map(({ text }) => text), "the follow-ups")
      .equals([UPDATE, "Shipped"])
      .file(meta)
      .equals(unlinked);

    await claim("a link that is carried over keeps its count, and the third update is the last", [
      "fm-x-link",
      "fm-x-followup",
    ])
      .succeeded(await link("req-1", ...carried(2, 60)))
      .succeeded(post("Third"), "req-1")
      .value(() => posts.at(-1)?.text, "the last follow-up")
      .equals("Third")
      .file(meta)
      .equals(unlinked);

    await claim("after a week nothing is posted", ["fm-x-link", "fm-x-followup"])
      .succeeded(await link("req-1", ...carried(0, EIGHT_DAYS)))
      .succeeded(post("Too late"), "window elapsed")
      .value(() => posts.length, "the number of follow-ups")
      .equals(3)
      .file(meta)
      .equals(unlinked);

    await claim("an update for a thread whose limits nobody knows is held back", [
      "fm-x-link",
      "fm-x-followup",
      "fm-x-reply",
    ])
      .succeeded(await link("req-unseen"), "WARNING")
      .refused(post("Where to?"), /held/)
      .value(() => posts.length, "the number of follow-ups")
      .equals(3)
      .file(meta)
      .contains("x_request=req-unseen\n");
  },
);
