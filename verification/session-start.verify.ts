import { feature } from "verify-ledger";
import { cloneBehind } from "./support/clones.ts";
import { setUpCrew } from "./support/crew.ts";
import { startPrimary } from "./support/primary.ts";
import { networkWorkerEnded, standInToolchain } from "./support/startup.ts";

export default feature(
  {
    needs: [
      "git",
      "jq",
      "ps",
      "tmux",
      "bin/fm-session-start.sh",
      "bin/fm-startup-network.sh",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
    ],
  },
  async (check) => {
    const { claim, must, read, run, write } = check;
    const [start, network] = ["fm-session-start", "fm-startup-network"];
    const root = await check.privateCopy();
    const crew = setUpCrew(check);
    await crew.project();
    const task = await crew.spawn();
    task.report("needs-decision: [key=colour] red or «blue»?");
    task.report("working: carrying on meanwhile");
    const stale = await cloneBehind(check, "stale");
    await must(run("tasks-axi", "add", "paint", "Paint the shop", "--body", "A long plan."));
    write("data/captain.md", '-n\tCall me "Skipper", s\'il vous plaît.\n');
    write("data/learnings.md", "");

    standInToolchain(check);
    // A network that answers only when told to, and then says that the login is gone.
    check.standIn("gh", 'until [ -e "$HOME/online" ] || [ ! -d "$HOME" ]; do sleep 0.1; done; exit 1');
    const goOnline = async (): Promise<void> => {
      write(`${check.userHome}/online`, "");
      await networkWorkerEnded(check);
    };
    check.defer(goOnline);

    const first = await startPrimary(check);
    const digest = await first.using({ root }).bin("fm-session-start.sh");
    const started = await claim("a session takes the lock, finds its tools and records that it started", [start])
      .succeeded(
        digest,
        /lock acquired.*BOOTSTRAP.*all good.*WAKE QUEUE.*FLEET STATE.*NETWORK CHECKS.*CONTEXT.*NEXT STEP/s,
      )
      .file("state/.lock")
      .equals(`${first.pid}\n`)
      .file("state/.session-start-complete")
      .equals(`${first.pid}\n`);
    if (!started) return;
    await claim("it is told once how to supervise, for its own agent program", [
      start,
      "agents-3-supervision-instructions",
    ])
      .value(digest.stdout.match(/^SUPERVISION OPERATING INSTRUCTIONS.*/gm))
      .equals(["SUPERVISION OPERATING INSTRUCTIONS - primary harness: codex"]);
    await claim("it sees the running task, its last report, and the queued work without its notes", [start])
      .succeeded(
        digest,
        read(`state/${task.id}.meta`),
        "endpoint: alive",
        "working: carrying on meanwhile",
        "Paint the shop",
      )
      .lacks("A long plan.");
    await claim("it reads the captain's notes word for word, and can tell an empty file from a missing one", [
      start,
      "agents-3-context-digest",
    ]).succeeded(digest, read("data/captain.md"), /learnings.md\n-+\n\(present, empty\)/, /secondmates.md\n-+\nABSENT/);
    const pending = await claim("a silent network does not hold it up, and its checks are called unconfirmed", [
      start,
      network,
      "agents-3-network-checks",
    ])
      .succeeded(digest, "NOT yet confirmed: GitHub authentication")
      .succeeded(check.using({ root }).bin("fm-startup-network.sh", "report"), "IN PROGRESS");
    if (!pending) return;

    await goOnline();
    await claim("the late result is kept, raises a notification, and has refreshed the clones", [
      network,
      "agents-3-network-checks",
    ])
      .succeeded(check.using({ root }).bin("fm-startup-network.sh", "report"), "NEEDS_GH_AUTH")
      .file("state/.startup-network.report")
      .contains("NEEDS_GH_AUTH")
      .file("state/.wake-queue")
      .contains("\tcheck\tstartup-network\t")
      .value(() => stale.head())
      .equals(stale.ahead);

    const records = (): string[] =>
      [".lock", ".session-start-complete", ".wake-queue", ".startup-network.status"].map((name) =>
        read(`state/${name}`),
      );
    const before = records();
    const second = await startPrimary(check);
    await claim(
      "a second session is told to stay read-only, still sees the fleet, and leaves the first one's records alone",
      [start],
    )
      .succeeded(
        second.using({ root }).bin("fm-session-start.sh"),
        "READ-ONLY SESSION",
        `(pid ${first.pid})`,
        `--- ${task.id} ---`,
      )
      .lacks(/^WAKE_ACK_REQUIRED:/m)
      .value(records)
      .equals(before);

    await first.stop();
    const restart = await second.using({ root }).bin("fm-session-start.sh");
    await claim("after the first is killed, the next takes over with the worker still running", [start])
      .succeeded(restart, `--- ${task.id} ---`, "endpoint: alive")
      .lacks("READ-ONLY SESSION")
      .file("state/.session-start-complete")
      .equals(`${second.pid}\n`);
    await claim("it is shown the waiting notification and the open decision, which stay until acknowledged", [
      start,
      "agents-3-wake-queue",
    ])
      .succeeded(
        restart,
        "\tcheck\tstartup-network\t",
        /OPEN DECISIONS.*red or «blue»\?.*FLEET STATE/s,
        /^WAKE_ACK_REQUIRED:/m,
      )
      .file("state/.wake-queue")
      .contains("\tcheck\tstartup-network\t");
  },
);
