import { feature } from "verify-ledger";
import { setUpPaintedCrew, writeMeta } from "./support/painted-crew.ts";
import { HOST, MATE } from "./support/remote.ts";
import { CONTROL, REMOTE_META, scriptedHost } from "./support/scripted-host.ts";

const IDLE = "v1 gen=g1 seq=2 state=idle source=claude-hook event=stop ts=1\n";

export default feature(
  { needs: ["git", "tmux", "bin/fm-crew-state.sh", "bin/fm-on.sh"], proves: ["fm-crew-state"] },
  async (check) => {
    const { claim, write } = check;
    const crew = setUpPaintedCrew(check);
    const host = await scriptedHost(check);
    const reads = (text: string, task: string, state: string, ...rest: string[]) =>
      claim(text)
        .succeeded(host.bin("fm-crew-state.sh", task))
        .equals(`state: ${state} · source: ${rest.join(" · ")}\n`);
    const unavailable = (why: string) => ["unknown", "pane", `harness state unavailable (unknown ${why})`] as const;
    await claim("with no task named it says how to call it").refused(host.bin("fm-crew-state.sh"), {
      status: 2,
      says: "usage:",
    });

    const id = await crew.seat({ program: "claude" });
    write(`state/${id}.busy-gen`, "g1\n");
    write(`state/${id}.busy-state`, IDLE);
    for (const verb of ["working", "blocked", "paused", "failed"]) {
      write(`state/${id}.status`, `done: earlier\n${verb}: the note\n`);
      await reads(`a resting worker whose last report is "${verb}" is that`, id, verb, "status-log", "the note");
    }
    write(`state/${id}.status`, "needs-decision: red?\nresolved: red\n");
    await reads("an answer is no state", id, "unknown", "none", "no current-state source available");

    write(`state/${id}.status`, "done: ready\n");
    for (const [damage, record, why] of [
      ["a former worker's token", IDLE.replace("g1", "g0"), "gen-mismatch"],
      ["another program's hook", IDLE.replace("claude-hook", "pi-ext"), "source-mismatch"],
      ["a second line", IDLE + IDLE, "malformed"],
      ["a later version", IDLE.replace("v1", "v2"), "malformed"],
      ["an unknown field", IDLE.replace("ts=1", "ts=1 mood=calm"), "malformed"],
      ["no event", IDLE.replace("stop", ""), "malformed"],
      ["a count that is no number", IDLE.replace("seq=2", "seq=two"), "malformed"],
      ["no time", IDLE.replace(" ts=1", ""), "malformed"],
      ["an unknown state", IDLE.replace("idle", "asleep"), "malformed"],
    ] as const) {
      write(`state/${id}.busy-state`, record);
      await reads(`a busy record with ${damage} does not let "done" count`, id, ...unavailable(why));
    }

    const grok = await crew.seat({ program: "grok", screen: ["Thinking  Ctrl+c:cancel"] });
    await reads("Grok is working while its screen says so", grok, "working", "pane", "harness busy (grok-regex)");
    const seated = { window: `firstmate:fm-${grok}`, worktree: check.tmp };
    write("state/other.status", "done: ready\n");
    for (const harness of ["codex", "kimi"]) {
      writeMeta(check, "other", { ...seated, harness });
      await reads(`${harness} has no source that is trusted`, "other", ...unavailable(`${harness}-unverified`));
    }
    writeMeta(check, "other", { ...seated, harness: "codex", kind: "secondmate" });
    await reads("a second mate's last report counts without one", "other", "done", "status-log", "ready");
    writeMeta(check, "other", { worktree: check.tmp });
    await reads("with no window on record it does not", "other", "unknown", "none", "no backend target recorded");
    writeMeta(check, "other", { ...seated, worktree: `${check.tmp}/gone` });
    await reads("nor when the copy is gone", "other", "unknown", "none", "worktree gone (torn down?)");

    writeMeta(check, MATE, REMOTE_META);
    const remote = (text: string, detail: string) => reads(text, MATE, "unknown", "remote-endpoint", detail);
    host.answer(CONTROL, 0, "alive");
    await remote("a remote second mate with no report is alive", `alive on ${HOST} (an idle secondmate is healthy)`);
    write(`state/${MATE}.status`, "done: ready\n");
    await reads(
      "its report counts while it is",
      MATE,
      "done",
      "status-log",
      "ready",
      `remote endpoint alive on ${HOST}`,
    );
    host.answer(CONTROL, 0, "dead");
    await remote("only its host can say that it is dead", `remote endpoint dead on ${HOST}`);
    host.answer(CONTROL, 0, "ambiguous");
    await remote(
      "an unclear answer is no death",
      `unknown-remote: endpoint state 'ambiguous' on ${HOST} (not proof of death)`,
    );
    host.answer(CONTROL, 255);
    await remote("nor is silence", `unknown-remote: ${HOST} unreachable or endpoint unreadable (not proof of death)`);
  },
);
