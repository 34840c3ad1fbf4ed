import { statSync } from "node:fs";
import { feature } from "verify-ledger";
import { setUpPaintedCrew } from "./support/painted-crew.ts";

const SPAWN = ["fm-spawn"];
const STATE = [...SPAWN, "fm-crew-state"];
const busy = (source: string) => `state: working · source: pane · harness busy (${source})`;
const IDLE = "state: unknown · source: none · no current-state source available";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh", "bin/fm-crew-state.sh"] },
  async (check) => {
    const { claim, must, path, read, run, using } = check;
    const crew = setUpPaintedCrew(check);
    await crew.project();
    const id = await crew.brief({ mode: "scout" });
    const turnEnded = `state/${id}.turn-ended`;
    const [given, state] = [() => crew.argumentsOf(id), () => crew.stateOf(id)];
    const switchTo = async (harness: string, effort: string) => {
      await crew.stop(id);
      await must(run("rm", "-f", turnEnded));
      return crew.launch(id, "--relaunch", "--harness", harness, "--model", "m1", "--effort", effort);
    };

    // The tmux server, and so each window, inherits Cursor's marker and not Claude Code's store.
    await must(using({ env: { CURSOR_AGENT: "1" } }).run("tmux", "new-session", "-d", "-s", "firstmate"));
    check.env.CLAUDE_CONFIG_DIR = path("work's store");
    const started = await claim("Claude Code gets the first mate's store, no suggestions and no foreign marker", STATE)
      .succeeded(crew.launch(id, "projects/demo", "--scout", "--harness", "claude", "--model", "default"))
      .value(given, "its arguments")
      .equals(["--dangerously-skip-permissions", "<brief>"])
      .value(() => crew.variablesOf(id, "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "CURSOR_AGENT"))
      .equals([check.env.CLAUDE_CONFIG_DIR, "false", undefined])
      .value(state, "its state")
      .equals(busy("fm-spawn"));
    if (!started) return;
    const { worktree } = await crew.started(id);
    const changes = () => worktree.git("status", "--porcelain");
    const { hooks } = JSON.parse(read(`${worktree.dir}/.claude/settings.local.json`));
    for (const [hook, record] of [
      ["StopFailure", "state=idle source=claude-hook event=stop-failure"],
      ["UserPromptSubmit", "state=busy source=claude-hook event=user-prompt-submit"],
      ["SessionEnd", "state=idle source=claude-hook event=session-end"],
    ] as const) {
      await claim(`its ${hook} hook records the turn under the task's token, out of git's sight`, SPAWN)
        .succeeded(run("sh", "-c", hooks[hook][0].hooks[0].command))
        .file(`state/${id}.busy-state`)
        .contains(`gen=${crew.meta(id).busy_gen} `, record)
        .value(changes, "the copy's changes")
        .equals("");
    }

    await must(switchTo("codex", "xhigh"));
    const notify = String(given()[6]);
    await claim("Codex gets the effort as a setting, and a command that marks the end of a turn", SPAWN)
      .value(given().toSpliced(6, 1), "its other arguments")
      .equals([
        ...["--model", "m1", "-c", 'model_reasoning_effort="xhigh"'],
        ...["--dangerously-bypass-approvals-and-sandbox", "-c", "<brief>"],
      ])
      .value(crew.variablesOf(id, "CLAUDE_CONFIG_DIR"), "Claude Code's store")
      .equals([undefined])
      .succeeded(run(...(JSON.parse(notify.replace("notify=", "")) as [string])))
      .file(turnEnded)
      .exists();

    await claim("OpenCode gets no effort, which stays in the record", SPAWN)
      .succeeded(switchTo("opencode", "high"))
      .value(given, "its arguments")
      .equals(["--model", "m1", "--prompt", "<brief>"])
      .file(`state/${id}.meta`)
      .contains("effort=high\n")
      .value(changes, "the copy's changes")
      .equals("");
    const plugin = read(`${worktree.dir}/.opencode/plugins/fm-busy-state.js`);
    const tell = (...events: object[]) => {
      const play = `for (const event of ${JSON.stringify(events)}) await plugin.event({ event });`;
      const input = `${plugin}\nconst plugin = await FmBusyState();\n${play}`;
      return using({ input }).run(process.execPath, "--input-type=module");
    };
    const status = (sessionID: string, type: string) => ({
      type: "session.status",
      properties: { sessionID, status: { type } },
    });
    await claim("its plugin keeps it busy when only a subagent rests, and ends the turn with the main session", STATE)
      .succeeded(await tell(status("main", "busy"), status("child", "idle")))
      .value(await state(), "its state")
      .equals(busy("opencode-plugin"))
      .succeeded(tell(status("main", "busy"), { type: "session.idle", properties: { sessionID: "main" } }))
      .value(state, "its state")
      .equals(IDLE)
      .file(turnEnded)
      .exists();

    const extension = path(`state/${id}.pi-ext.ts`);
    crew.answer("pi-signed", "--help", "  --tui-mode <mode>  how to draw\n");
    crew.answer("pi", "--help", "  --tui-modern\n");
    for (const [harness, mode] of [
      ["pi", []],
      ["pi-signed", ["--tui-mode", "regular"]],
    ] as const) {
      await claim(`${harness} gets an extension outside the copy, and --tui-mode only if its help lists that`, STATE)
        .succeeded(await switchTo(harness, "max"))
        .value(given, "its arguments")
        .equals([...mode, "--model", "m1", "--thinking", "max", "-e", extension, "<brief>"])
        .value(() => crew.variablesOf(id, "FM_PI_HARNESS"), "its marker")
        .equals([harness])
        .file(extension)
        .contains(`"--gen", "${crew.meta(id).busy_gen}"`, path(turnEnded))
        .value(state, "its state")
        .equals(busy("fm-spawn"));
    }

    await must(switchTo("grok", "high"));
    const folder = `${check.userHome}/.grok/hooks`;
    const { command } = JSON.parse(read(`${folder}/fm-turn-end.json`)).hooks.Stop[0].hooks[0];
    const endTurnIn = (dir: string) => using({ env: { GROK_WORKSPACE_ROOT: dir } }).run("sh", "-c", command);
    const key = `${folder}/fm-turn-end.d/${read(`state/${id}.grok-turnend-token`).trim()}`;
    await claim("Grok gets a private key, and a global hook that does nothing in the captain's own sessions", SPAWN)
      .value(given, "its arguments")
      .equals(["--always-approve", "--model", "m1", "--reasoning-effort", "high", "<brief>"])
      .value(statSync(key).mode & 0o777, "the key's mode")
      .equals(0o600)
      .value(changes, "the copy's changes")
      .equals("")
      .succeeded(endTurnIn(path("projects/demo")))
      .file(turnEnded)
      .absent();
    await claim("in the task's copy that hook marks the end of the turn", SPAWN)
      .succeeded(endTurnIn(worktree.dir))
      .file(turnEnded)
      .exists();

    await claim("a whole command is run as given, and recorded by its program's name", SPAWN)
      .succeeded(switchTo("SHADE=blue codex --plain", "low"), "harness=codex ")
      .value(() => [...given(), ...crew.variablesOf(id, "SHADE")], "its arguments and its variable")
      .equals(["--plain", "blue"]);
  },
);
