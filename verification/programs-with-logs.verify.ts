import { appendFileSync } from "node:fs";
import { feature } from "verify-ledger";
import { setUpPaintedCrew } from "./support/painted-crew.ts";

const IDLE = "state: unknown · source: none · no current-state source available";
const lines = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export default feature(
  {
    needs: ["git", "tmux", "node", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-crew-state.sh"],
    proves: ["fm-spawn", "fm-crew-state"],
  },
  async (check) => {
    const { claim, must, run, userHome, write } = check;
    const crew = setUpPaintedCrew(check);
    await crew.project();
    const id = await crew.brief({ mode: "scout" });
    const given = () => crew.argumentsOf(id);
    const reads = (text: string, line: string) =>
      claim(text)
        .value(() => crew.stateOf(id), "its state")
        .equals(line);
    const relaunch = async (...flags: string[]) => {
      await crew.stop(id);
      return crew.launch(id, "--relaunch", ...flags);
    };
    const busy = (source: string) => `state: working · source: pane · harness busy (${source})`;
    const unknown = (source: string) => `state: unknown · source: pane · harness state unavailable (unknown ${source})`;

    crew.answer("cursor-agent", "--list-models", "swift-1 - Swift\n");
    Object.assign(check.env, {
      CLAUDECODE: "1",
      XDG_CONFIG_HOME: `${userHome}/set up`,
      XDG_DATA_HOME: `${userHome}/d`,
    });
    await must(crew.launch(id, "projects/demo", "--scout", "--harness=cursor", "--model=swift-1", "--effort=low"));
    const { dir } = (await crew.started(id)).worktree;
    await claim("Cursor is pinned to the task's copy, with a model that it lists and no foreign marker", ["fm-spawn"])
      .value(given, "its arguments")
      .equals(["--trust", "--yolo", "--model", "swift-1", "--workspace", dir, "<brief>"])
      .value(crew.variablesOf(id, "CLAUDECODE"), "Claude Code's marker")
      .equals([undefined]);

    const converse = (project: string, workspacePath: string, name: string) => {
      write(`${userHome}/.cursor/projects/${project}/.workspace-trusted`, lines({ workspacePath }));
      const file = `${userHome}/.cursor/projects/${project}/agent-transcripts/${name}/${name}.jsonl`;
      return write(file, lines({ role: "user" }, { role: "assistant" }));
    };
    const CURSOR = "cursor-transcript";
    converse("another", `${dir}-2`, "foreign");
    await reads("another folder's conversation says nothing of it", unknown(CURSOR));
    const transcript = converse("ours", dir, "first");
    await reads("it is working while its transcript has an open turn", busy(CURSOR));
    appendFileSync(transcript, lines({ type: "turn_ended" }));
    await reads("it rests once that turn has ended", IDLE);
    appendFileSync(transcript, '{"role":"us');
    await reads("a torn line after that makes its state unknown", unknown(CURSOR));
    await must(relaunch());
    converse("ours", dir, "second");
    await reads("its successor is read from its own conversation", busy(CURSOR));
    converse("ours", dir, "third");
    await reads("between two new conversations firstmate does not guess", unknown(CURSOR));

    const day = (await must(run("date", "+%Y/%m/%d"))).stdout.trim();
    const turn = (kind: string) => lines({ payload: { kind: "run", run_id: "r1", event: { kind, terminal: "ok" } } });
    const session = (name: string, workspace_root: string, events: string) =>
      write(
        `${userHome}/d/muse/sessions/${day}/${name}/session.jsonl`,
        lines({ payload: { record: { workspace_root } } }) + events,
      );
    const MUSE = "muse-session-log";
    const earlier = session("earlier", dir, turn("started"));
    session("foreign", `${dir}-2`, turn("started"));
    const login = write(`${userHome}/set up/muse/auth.json`, '{"key":"dummy"}\n');
    const privacy = "MUSE_EXPERIMENTAL_FOREIGN_PERSONAL_CONTEXT_KILL";
    await claim("Muse starts on a stored login, without the captain's personal rules", ["fm-spawn"])
      .succeeded(relaunch("--harness", "muse", "--model", "m1", "--effort", "max"))
      .value(given, "its arguments")
      .equals(["--yolo", "--model", "m1", "--reasoning-effort", "ultra", "<brief>"])
      .value(() => crew.variablesOf(id, privacy, "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CLAUDECODE"), "its environment")
      .equals(["on", `${userHome}/set up`, `${userHome}/d`, undefined])
      .file(`state/${id}.muse-session`)
      .contains(`prior_log=${earlier}\n`)
      .file(`state/${id}.cursor-session`)
      .absent();
    await reads("an earlier session and another folder's say nothing of it", unknown(MUSE));
    const log = session("ours", dir, turn("started"));
    await reads("it is working while its own log has an open run", busy(MUSE))
      .file(`state/${id}.muse-session-current`)
      .contains(`session_log=${log}\n`);
    appendFileSync(log, turn("terminal"));
    await reads("it rests once that run has ended", IDLE);
    session("rival", dir, turn("started"));
    await reads("a second new log makes it forget which one it had chosen", unknown(MUSE))
      .file(`state/${id}.muse-session-current`)
      .absent();

    write(login, "");
    await must(run("tmux", "set-environment", "-t", "firstmate", "META_API_KEY", "dummy"));
    await claim("a key in the tmux session does for a login", ["fm-spawn"])
      .succeeded(relaunch("--effort", "low"))
      .value(given, "its arguments")
      .equals(["--yolo", "--reasoning-effort", "low", "<brief>"]);
  },
);
