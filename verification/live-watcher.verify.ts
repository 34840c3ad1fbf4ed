import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { underPrimary } from "./support/primary.ts";
import { endTurn, hurryWatcher, PATIENCE_SEC, QUEUE, watch } from "./support/watcher.ts";

const ONE_WATCHER = "agents-8-live-supervision";

export default feature(
  {
    needs: [
      "git",
      "tmux",
      "ps",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
      "bin/fm-busy-event.sh",
      "bin/fm-guard.sh",
      "bin/fm-watch-arm.sh",
      "bin/fm-watch.sh",
    ],
  },
  async (check) => {
    const { claim, using, waitFor } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const task = await crew.spawn({ harness: "claude" });
    // What counts as a live watch depends on the agent program; for Codex it is a running watcher.
    const codex = using({ under: underPrimary(check) });
    const guard = () => codex.bin("fm-guard.sh");
    hurryWatcher(check);

    const alarmed = await claim("work with no watcher raises one full alarm, and then reminders", ["fm-guard"])
      .succeeded(await guard(), "WATCHER DOWN", "1 task(s) in flight", "fm-watch-checkpoint.sh")
      .succeeded(await guard(), "watcher still down")
      .lacks("WATCHER DOWN");
    if (!alarmed) return;

    const arm = async (env = {}) => {
      const armed = using({ env, timeoutSec: 3 * PATIENCE_SEC }).startBin("fm-watch-arm.sh");
      let ended = false;
      void armed.ended.then(() => {
        ended = true;
      });
      // Silence is for the next claim to judge.
      await waitFor("the arm's word", () => ended || armed.output().includes("watcher: "), PATIENCE_SEC).catch(
        () => {},
      );
      return armed;
    };
    const first = await arm();
    const pid = /started pid=(\d+)/.exec(first.output())?.[1];
    const started = await claim("arming starts a watcher, which holds the home's lock", [
      "fm-watch-arm",
      "fm-watch",
      ONE_WATCHER,
    ])
      .value(first.output, "what the arm printed")
      .contains("watcher: started")
      .file("state/.watch.lock/pid")
      .equals(`${pid}\n`);
    if (!started) return;

    await claim("with a live watcher the alarm ends", ["fm-guard"])
      .succeeded(guard())
      .lacks("WATCHER DOWN", "still down")
      .file("state/.guard-watcher-stale-banner")
      .absent();

    // An arm that has joined waits this long for a successor before it passes a wake on.
    const second = await arm({ FM_ARM_CONFIRM_TIMEOUT: "1" });
    await claim("a second arm joins that watcher, and a second watcher stands down", [
      "fm-watch-arm",
      "fm-watch",
      ONE_WATCHER,
    ])
      .value(second.output, "what the second arm printed")
      .contains(`watcher: attached pid=${pid} `)
      .succeeded(watch(check), `already running pid ${pid}`)
      .file("state/.watch.lock/pid")
      .equals(`${pid}\n`);

    task.report("working: half way");
    await claim("the progress of a busy worker wakes nobody", ["fm-watch", "readme-low-token-supervision"])
      .file("state/.watch-triage.log")
      .contains(/absorbed benign signal: .*\.status/)
      .value(first.output, "what the arm printed")
      .lacks("signal:")
      .within(PATIENCE_SEC);

    // The watcher may see the idle window a moment before it sees the end of the turn.
    const wake = new RegExp(`^(signal|stale): .*${task.id}`, "m");
    await endTurn(check, task);
    await claim("a worker that stops without a word wakes the first mate through both arms", [
      "fm-watch-arm",
      "fm-watch",
    ])
      .succeeded(first.ended, wake)
      .succeeded(second.ended, wake)
      .file(QUEUE)
      .contains(task.id)
      .file("state/.watch-cycle-exits.log")
      .contains(`watcher_pid=${pid}\t`);

    await claim("once the watcher has ended the alarm is back, and names the waiting notifications", [
      "fm-guard",
    ]).succeeded(guard(), "WATCHER DOWN", "no live watcher process", "queued wakes pending");
  },
);
