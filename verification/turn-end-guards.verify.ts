import { join } from "node:path";
import { feature, type Runner } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { startPrimary, underPrimary } from "./support/primary.ts";
import { endTurn, handleWakes, hurryWatcher, PATIENCE_SEC, QUEUE } from "./support/watcher.ts";

const GUARD = "fm-turnend-guard.sh";
const AUTOARM = "fm-claude-stop-autoarm.sh";
const BLOCKED = { status: 2, says: "TURN WOULD END BLIND" };
const STOP = { session_id: "s1", stop_hook_active: false };

export default feature(
  {
    needs: [
      "git",
      "tmux",
      "jq",
      "ps",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
      "bin/fm-lock.sh",
      "bin/fm-wake-drain.sh",
      "bin/fm-turnend-guard.sh",
      "bin/fm-turnend-guard-grok.sh",
      "bin/fm-turnend-guard-cursor.sh",
      "bin/fm-claude-stop-autoarm.sh",
    ],
  },
  async (check) => {
    const { claim, must, standIn, tmp, using } = check;
    const root = await check.privateCopy();
    const crew = setUpCrew(check);
    const hook = (agent: Runner, payload: object, from = root) =>
      agent.using({ root: from, input: JSON.stringify(payload), timeoutSec: 2 * PATIENCE_SEC });
    const codex = using({ under: underPrimary(check) });
    hurryWatcher(check);

    const idle = await hook(codex, STOP).bin(GUARD);
    await crew.project();
    const task = await crew.spawn({ harness: "claude" });
    const guarded = await claim("a turn may end in an idle home, and not while work goes unwatched", [
      "fm-turnend-guard",
      "readme-low-token-supervision",
      "agents-8-live-supervision",
    ])
      .succeeded(idle)
      .equals("")
      .refused(hook(codex, STOP).bin(GUARD), BLOCKED)
      .contains("1 task(s) in flight", "fm-watch-checkpoint.sh");
    if (!guarded) return;

    const workerCopy = join(tmp, "worker-copy");
    await check.repoAt(root).git("worktree", "add", "--quiet", "--detach", workerCopy);
    await claim("the guard never blocks twice in a turn, on input it cannot read, or in a worker's copy of firstmate", [
      "fm-turnend-guard",
    ])
      .succeeded(hook(codex, { ...STOP, stop_hook_active: true }).bin(GUARD))
      .equals("")
      .succeeded(codex.using({ root, input: "{not json" }).bin(GUARD))
      .equals("")
      .succeeded(hook(codex, STOP, workerCopy).bin(GUARD))
      .equals("");

    standIn("grok", `printf '%s\\n' "$@" >>"$FM_HOME/grok-resumed"`);
    const grok = using({ under: underPrimary(check, "grok"), env: { GROK_WORKSPACE_ROOT: root } });
    await claim("Grok's stop is blocked in the same way", ["fm-turnend-guard-grok", "fm-turnend-guard"])
      .refused(hook(grok, { sessionId: "s1", stopHookActive: false }).bin("fm-turnend-guard-grok.sh"), BLOCKED)
      .file("grok-resumed")
      .absent();
    await claim("an older Grok, which cannot be blocked, is resumed with the warning", ["fm-turnend-guard-grok"])
      .succeeded(hook(grok, { sessionId: "s 2" }).bin("fm-turnend-guard-grok.sh"))
      .file("grok-resumed")
      .contains(/^--resume\ns 2\n/, "FIRSTMATE_OP: v1 turn-end-guard: TURN WOULD END BLIND");

    const claude = await startPrimary(check, "claude");
    await must(claude.using({ root }).bin("fm-lock.sh"));
    const rival = using({ under: underPrimary(check, "claude") });
    await claim("a Claude Code session without the lock starts no watcher, and its stop is blocked", [
      "fm-turnend-guard",
    ])
      .succeeded(await hook(rival, STOP).bin(AUTOARM))
      .equals("")
      .file("state/.last-watcher-beat")
      .absent()
      .refused(hook(rival, { ...STOP, stop_hook_active: true }).bin(GUARD, "--claude"), BLOCKED);

    const parked = hook(claude, STOP).startBin(AUTOARM);
    const watching = await claim("the session with the lock starts a watcher as its turn ends", [
      "fm-claude-stop-autoarm",
      "agents-8-live-supervision",
    ])
      .file("state/.claude-autoarm-epoch")
      .contains("outcome=arming")
      .file("state/.last-watcher-beat")
      .exists()
      .within(PATIENCE_SEC / 2);
    if (!watching) return;
    await claim("then the guard lets the turn end, and a second stop starts nothing more", [
      "fm-turnend-guard",
      "fm-claude-stop-autoarm",
    ])
      .succeeded(hook(claude, STOP).bin(GUARD, "--claude"))
      .equals("")
      .succeeded(hook(claude, STOP).bin(AUTOARM))
      .equals("")
      .file("state/.claude-autoarm-epoch")
      .contains(/^epoch=1 /);

    await endTurn(check, task);
    await claim("when the worker stops, the hook wakes Claude Code with the reason", ["fm-claude-stop-autoarm"])
      .refused(parked.ended, { status: 2, says: new RegExp(`^(signal|stale): .*${task.id}`, "m") })
      .file("state/.claude-autoarm-epoch")
      .contains("outcome=rewake")
      .file(QUEUE)
      .contains(task.id);
    await handleWakes(check);
    await claude.stop();

    const cursor = using({ under: underPrimary(check, "cursor-agent"), env: { FM_CURSOR_PARK_POLL: "1" } });
    const cursorStops = async (loops: number) => {
      const ran = await hook(cursor, { session_id: "s3", cursor_version: "2026.08.11", loop_count: loops }).bin(
        "fm-turnend-guard-cursor.sh",
      );
      return { ran, followUp: () => JSON.parse(ran.stdout).followup_message };
    };
    task.report("done: the greeting is ready");
    const woken = await cursorStops(0);
    await claim("a Cursor session takes over from the one that ended, and gets the next event as a follow-up", [
      "fm-turnend-guard-cursor",
    ])
      .succeeded(woken.ran)
      .value(woken.followUp, "the follow-up")
      .contains("FIRSTMATE_OP: v1 watcher: ", `${task.id}.status`)
      .file(QUEUE)
      .contains(`\tsignal\t${task.id}.status\t`);

    const [last, beyond] = [await cursorStops(180), await cursorStops(181)];
    await claim("after 180 follow-ups in a row Cursor is told once that they stop", ["fm-turnend-guard-cursor"])
      .value(last.followUp, "the follow-up")
      .contains("CEILING REACHED")
      .succeeded(beyond.ran)
      .equals("");
  },
);
