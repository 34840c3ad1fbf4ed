import { feature, type Runner } from "verify-ledger";
import { shadowPrograms } from "./support/crew.ts";
import { startPrimary } from "./support/primary.ts";
import { networkWorkerEnded, standInToolchain } from "./support/startup.ts";

export default feature(
  {
    needs: [
      "git",
      "jq",
      "ps",
      "bin/fm-sessionstart-run.sh",
      "bin/fm-sessionstart-nudge.sh",
      "bin/fm-sessionstart-cursor.sh",
    ],
  },
  async (check) => {
    const { claim, read, write } = check;
    const [run, nudge, cursor] = ["fm-sessionstart-run", "fm-sessionstart-nudge", "fm-sessionstart-cursor"];
    const complete = "state/.session-start-complete";
    const reminder = /FIRSTMATE_OP: .*bin\/fm-session-start.sh/;
    const root = await check.privateCopy();
    const worktree = `${check.tmp}/worker`;
    await check.repoAt(root).git("worktree", "add", "--quiet", "--detach", worktree);
    shadowPrograms(check);
    standInToolchain(check);
    const notes = 'Say "aye" \\ never\t«non».';
    write("data/captain.md", `${notes}\n`);

    // Each hook is run by the command line that the checkout registers for it.
    const claudeHook = JSON.parse(read(`${root}/.claude/settings.json`)).hooks.SessionStart[0].hooks[0].command;
    const cursorHook = JSON.parse(read(`${root}/.cursor/hooks.json`)).hooks.sessionStart[0].command;
    const open = async (session: Runner, hook: string, payload: object, dir = root) => {
      const env = { CLAUDE_PROJECT_DIR: dir, CURSOR_PROJECT_DIR: dir };
      const ran = await session.using({ env, cwd: dir, input: JSON.stringify(payload) }).run("bash", "-c", hook);
      await networkWorkerEnded(check);
      return ran;
    };
    const first = await startPrimary(check, "claude");

    const reminded = await first.using({ root }).bin("fm-sessionstart-nudge.sh");
    await claim("a first mate that has not started is reminded to, and a worker in its worktree is not", [nudge])
      .succeeded(reminded, reminder)
      .succeeded(first.using({ root: worktree }).bin("fm-sessionstart-nudge.sh"))
      .equals("");
    await claim("a resumed conversation gets the reminder, and nothing is started for it", [run, nudge])
      .succeeded(open(first, claudeHook, { source: "resume" }), reminder)
      .file("state/.lock")
      .absent();

    const inWorktree = await open(first, claudeHook, { source: "startup" }, worktree);
    const fromCursor = await open(first, claudeHook, { source: "startup", cursor_version: "2026.08.11" });
    const lockedEarly = check.exists("state/.lock");
    const opened = await open(first, claudeHook, { cwd: "source", source: "startup" });
    await claim("opening the agent starts the session and hands it the digest", [run])
      .succeeded(opened, "SESSION START - ", "lock acquired", notes)
      .file(complete)
      .equals(`${first.pid}\n`);
    await claim("the same hook had done nothing for a worker, or when Cursor ran it beside its own", [run])
      .succeeded(opened, "lock acquired")
      .succeeded(inWorktree)
      .equals("")
      .succeeded(fromCursor)
      .equals("")
      .value(lockedEarly, "a lock before the real start")
      .equals(false);
    await claim("once the session has started, the reminder stops", [nudge])
      .succeeded(reminded, reminder)
      .succeeded(first.using({ root }).bin("fm-sessionstart-nudge.sh"))
      .equals("");

    await claim("after compaction the digest comes again, without the upkeep of a full start", [run])
      .succeeded(open(first, claudeHook, { source: "compact" }), "CONTEXT RE-EMIT", notes)
      .file("state/.startup-network.status")
      .contains(/^phases=probe$/m);

    await first.stop();
    const second = await startPrimary(check, "cursor-agent");
    const json = await open(second, cursorHook, { cursor_version: "2026.08.11" });
    await claim("Cursor gets the digest as one JSON object, with quotes and tabs intact", [cursor, run])
      .succeeded(json)
      .value(() => JSON.parse(json.stdout).additional_context)
      .contains("SESSION START - ", "lock acquired", notes)
      .file(complete)
      .equals(`${second.pid}\n`);
  },
);
