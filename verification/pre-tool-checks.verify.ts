import { feature, type Ran } from "verify-ledger";

export default feature(
  {
    needs: [
      "git",
      "jq",
      "node",
      "bin/fm-arm-pretool-check.sh",
      "bin/fm-cd-pretool-check.sh",
      "bin/fm-subagent-pretool-check.sh",
    ],
  },
  async (check) => {
    const { claim } = check;
    const [arm, cd, subagent] = ["fm-arm-pretool-check", "fm-cd-pretool-check", "fm-subagent-pretool-check"] as const;
    const root = await check.privateCopy();
    const ask = (hook: string, payload: object, ...flags: string[]): Promise<Ran> =>
      check.using({ root, cwd: root, input: JSON.stringify(payload) }).bin(`${hook}.sh`, ...flags);
    const shell = (command: string): object => ({ tool_name: "Bash", tool_input: { command } });
    const denied = (reason: string) => ({ status: 2, says: `[${reason}]` });
    // The hooks only read a command. Should one ever run it, this keeps it from killing anything.
    check.standIn("pkill", 'touch "$FM_HOME/pkill-ran"');

    const backgrounded = await ask(arm, shell("bin/fm-watch-arm.sh &"), "--claude");
    await claim("the watcher may be armed by itself, but not in the background or into a pipe", [
      arm,
      "agents-8-live-supervision",
    ])
      .refused(backgrounded, denied("watcher-background"))
      .refused(ask(arm, shell("bin/fm-watch-arm.sh | head -1"), "--claude"), denied("watcher-pipeline"))
      .succeeded(ask(arm, shell("bin/fm-watch-arm.sh"), "--claude"))
      .equals("");
    await claim("killing watchers by name is denied without being run, and merely quoting it is allowed", [arm])
      .refused(ask(arm, shell("pkill -f bin/fm-watch.sh"), "--claude"), denied("broad-watcher-kill"))
      .succeeded(ask(arm, shell("echo 'never pkill -f bin/fm-watch.sh'"), "--claude"))
      .equals("")
      .file("pkill-ran")
      .absent();

    const grok = await ask(arm, { toolInput: { command: 'echo "naïve"\n\tbin/fm-"watch"-arm.sh &' } });
    const cursor = await ask(arm, { ...shell("bin/fm-watch-arm.sh &"), cursor_version: "2026.08.11" }, "--cursor");
    await claim("Claude, Grok and Cursor each get the denial in the form that they read", [arm])
      .value(() => JSON.parse(backgrounded.stderr).hookSpecificOutput.permissionDecision)
      .equals("deny")
      .value(backgrounded.stdout, "Claude's standard output")
      .equals("")
      .refused(grok, denied("watcher-background"))
      .value(() => JSON.parse(grok.stdout).decision)
      .equals("deny")
      .succeeded(cursor)
      .value(() => JSON.parse(cursor.stdout).permission)
      .equals("deny");

    await claim("moving the first mate's shell into a project is denied, and a subshell or git -C is allowed", [cd])
      .refused(ask(cd, shell("cd 'projects/café menu' && ls"), "--claude"), denied("persistent-cd"))
      .refused(check.using({ root }).bin(`${cd}.sh`, "--command", "ls\npushd projects"), denied("persistent-cd"))
      .succeeded(ask(cd, shell("(cd projects/demo && ls)"), "--claude"))
      .equals("")
      .succeeded(ask(cd, shell("git -C projects/cd-player status"), "--claude"))
      .equals("");

    const task = await ask(subagent, { tool_name: "Task" }, "--claude");
    await claim("the agent's own subagents are denied, with the way to dispatch a worker instead", [subagent])
      .refused(task, denied("subagent-dispatch"))
      .contains("fm-spawn.sh");
    const unheardOf = await ask(subagent, { toolName: 'Spawn "helper"\\2' });
    await claim("an unknown tool that sounds like delegation is denied, but not reading, to-do or MCP tools", [
      subagent,
    ])
      .refused(unheardOf, denied("subagent-dispatch"))
      .value(() => JSON.parse(unheardOf.stdout).reason)
      .contains('Spawn "helper"\\2')
      .succeeded(ask(subagent, { tool_name: "TaskOutput" }))
      .equals("")
      .succeeded(ask(subagent, { tool_name: "TaskCreate" }))
      .equals("")
      .succeeded(ask(subagent, { tool_name: "mcp__tracker__create_task" }))
      .equals("");
    await claim("the captain can allow subagents for a session", [subagent])
      .refused(task, denied("subagent-dispatch"))
      .succeeded(check.using({ root, env: { FM_ALLOW_SUBAGENT: "1" } }).bin(`${subagent}.sh`, "--tool", "Task"))
      .equals("");

    const worktree = `${check.tmp}/worker`;
    await check.repoAt(root).git("worktree", "add", "--quiet", "--detach", worktree);
    for (const [hook, what, flag, value, reason] of [
      [cd, "change folder", "--command", "cd docs", "persistent-cd"],
      [subagent, "use subagents", "--tool", "Agent", "subagent-dispatch"],
    ] as const) {
      await claim(`a worker in its own worktree may ${what}, where the first mate may not`, [hook])
        .refused(check.using({ root }).bin(`${hook}.sh`, flag, value), denied(reason))
        .succeeded(check.using({ root: worktree }).bin(`${hook}.sh`, flag, value))
        .equals("");
    }

    const cutOff = JSON.stringify(shell("bin/fm-watch-arm.sh &")).slice(0, -2);
    await claim("a payload that is cut off blocks nothing, where the whole one would", [arm])
      .refused(backgrounded, denied("watcher-background"))
      .succeeded(check.using({ root, input: cutOff }).bin(`${arm}.sh`, "--claude"))
      .equals("");
  },
);
