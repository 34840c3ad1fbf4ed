import { feature } from "verify-ledger";
import { DAEMON_LOG, openMatePane, whileReaping } from "./support/away.ts";
import { setUpCrew } from "./support/crew.ts";
import { hurryWatcher, PATIENCE_SEC } from "./support/watcher.ts";

const DAEMON = ["fm-supervise-daemon"];
const BLOCKER = `the "café" token isn't $SET`;

export default feature(
  {
    needs: [
      "git",
      "tmux",
      "ps",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
      "bin/fm-afk-launch.sh",
      "bin/fm-afk-start.sh",
      "bin/fm-afk-return.sh",
      "bin/fm-supervise-daemon.sh",
    ],
  },
  async (check) => {
    const { bin, claim, defer, env, exists, must, read, run, using } = check;
    const crew = setUpCrew(check);
    // The supervisor gets its environment from the tmux server, so this comes before the first window.
    hurryWatcher(check);
    Object.assign(env, { FM_ESCALATE_BATCH_SECS: "1", FM_HOUSEKEEPING_TICK: "1", FM_HEARTBEAT_SCAN_SECS: "1" });
    const pane = await openMatePane(check, crew);
    const mate = using({ env: { TMUX_PANE: pane }, timeoutSec: PATIENCE_SEC });
    const tmux = async (...args: string[]) => (await must(run("tmux", ...args))).stdout;
    const sessions = () => tmux("list-sessions", "-F", "#{session_name}");
    const told = () => crew.workerLog("mate").filter((line) => line !== "<started>");
    await crew.project();
    const task = await crew.spawn();
    defer(() => exists("state/.afk") && whileReaping(check, mate.bin("fm-afk-launch.sh", "stop")));

    await claim("away mode is refused where the first mate's pane is unknown", ["fm-afk-launch"])
      .refused(bin("fm-afk-launch.sh", "start"), "could not resolve the captain supervisor pane")
      .file("state/.afk")
      .absent();

    const away = await claim("going away starts a supervisor in a session of its own", [
      "fm-afk-launch",
      "fm-afk-start",
      ...DAEMON,
    ])
      .succeeded(await mate.bin("fm-afk-launch.sh", "start"), `supervising ${pane}`)
      .file("state/.afk")
      .exists()
      .file(DAEMON_LOG)
      .contains(`target=${pane};`, "afk=on")
      .value(sessions, "the tmux sessions")
      .contains("fm-afk-daemon-")
      .within(10);
    if (!away) return;

    const pid = read("state/.supervise-daemon.pid").trim();
    await claim("going away again starts no second supervisor", [
      "fm-afk-launch",
      "fm-afk-start",
      "fm-supervise-daemon",
    ])
      .succeeded(await mate.bin("fm-afk-launch.sh", "start"), "already running")
      .succeeded(await mate.bin("fm-afk-start.sh"), `already running pid=${pid}`)
      .refused(await mate.bin("fm-supervise-daemon.sh"), `already running (pid ${pid},`);

    task.report("working: half way");
    await claim("routine progress is dealt with, and the first mate is not disturbed", DAEMON)
      .file(DAEMON_LOG)
      .contains(new RegExp(`self-handle: signal: .*${task.id}`))
      .value(told, "what the first mate was told")
      .equals([])
      .within(PATIENCE_SEC);

    await tmux("send-keys", "-t", pane, "-l", "half a thought");
    task.report(`blocked [key=token]: ${BLOCKER}`);
    await claim("a blocker is held back while someone is typing in the first mate's pane", DAEMON)
      .file("state/.subsuper-escalations")
      .contains(BLOCKER)
      .file(DAEMON_LOG)
      .contains("inject deferred: supervisor composer")
      .value(told, "what the first mate was told")
      .equals([])
      .within(PATIENCE_SEC);

    await tmux("send-keys", "-t", pane, "C-u");
    await claim("once the prompt is empty it arrives as a marked digest, in the worker's words", DAEMON)
      .value(() => told()[0], "the first message")
      .contains(/^\u2063FIRSTMATE_OP: v1 away-supervisor: /, BLOCKER)
      .file("state/.subsuper-escalations")
      .equals("")
      .within(PATIENCE_SEC);

    const comeBack = () => whileReaping(check, mate.bin("fm-afk-return.sh"));
    let back = await comeBack();
    // The supervisor gets 10 s to stop, which a loaded machine can exceed. Firstmate's way on is to run the return again.
    if (back.output.includes("did not exit after SIGTERM")) back = await comeBack();
    await claim("coming back stops the supervisor, and puts the open blocker before any new request", [
      "fm-afk-return",
      "fm-afk-launch",
    ])
      .refused(back, { status: 3, says: `blocker: ${task.id} [key=token] ${BLOCKER}` })
      .file("state/.afk")
      .absent()
      .file(DAEMON_LOG)
      .contains("daemon shutting down")
      .value(sessions, "the tmux sessions")
      .lacks("fm-afk-daemon-")
      .file("state/.afk-return-catchup")
      .contains(BLOCKER);

    await claim("until it is dealt with, ordinary work and going away again are refused", [
      "fm-afk-return",
      "fm-afk-launch",
    ])
      .refused(await mate.bin("fm-afk-return.sh", "guard"), { status: 3, says: "catch-up is pending" })
      .refused(await mate.bin("fm-afk-launch.sh", "start"), "catch-up is still pending")
      .file("state/.afk")
      .absent();

    task.report("resolved [key=token]: the token is in place");
    await claim("resolving the blocker ends the catch-up", ["fm-afk-return"])
      .succeeded(await mate.bin("fm-afk-return.sh", "check"), "catch-up clear")
      .file("state/.afk-return-catchup")
      .absent()
      .succeeded(mate.bin("fm-afk-return.sh", "guard"));
  },
);
