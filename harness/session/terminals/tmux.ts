import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { join as shellLine } from "shlex";
import { describeExit } from "../../model/exit.ts";
import type { Terminal, TerminalOptions } from "../../model/terminal.ts";
import { runToEnd, succeeded } from "../../sandbox/process.ts";
import { runsOneOf } from "../family.ts";

const SESSION = "verify";
const SIZE = { columns: "160", rows: "50" };
const CALL_TIMEOUT_SEC = 30;
const PASTE_FILE = "paste";

/** Starts a tmux server of our own. Every call names its socket, so no other server is ever reached. */
export async function openTmux({ program, cwd, env, dir, agentNames, server }: TerminalOptions): Promise<Terminal> {
  const socket = join(dir, "s");
  // tmux expands formats in the paths it is given, so folders reach it as the client's own.
  const tmuxIn = async (folder: string, { prefix, confinement }: typeof server, ...args: string[]): Promise<string> => {
    const argv = [...prefix, program, "-u", "-S", socket, "-f", "/dev/null", ...args];
    const { exit, output } = await runToEnd({ argv, cwd: folder, env, confinement, timeoutSec: CALL_TIMEOUT_SEC });
    if (!succeeded(exit)) throw new Error(`tmux ${args[0]} failed (${describeExit(exit)}): ${output.trim()}`);
    return output;
  };
  const tmux = (...args: string[]): Promise<string> => tmuxIn(dir, { prefix: [] }, ...args);

  const created = await tmuxIn(
    cwd,
    server,
    ...["new-session", "-d", "-P", "-F", "#{pane_id}", "-s", SESSION, "-n", "primary"],
    ...["-x", SIZE.columns, "-y", SIZE.rows, "cat", "-", ";"],
    ...["set-option", "-w", "remain-on-exit", "on", ";"],
    ...["set-option", "-g", "default-size", `${SIZE.columns}x${SIZE.rows}`],
  );
  const primary = created.trim();

  // A buffer carries any text whole, and reaches the program even while someone who watches scrolls the pane.
  const send = async (text: string, ...flags: string[]): Promise<void> => {
    writeFileSync(join(dir, PASTE_FILE), text);
    const paste = ["paste-buffer", ...flags, "-r", "-d", "-b", SESSION, "-t", primary];
    await tmux("load-buffer", "-b", SESSION, PASTE_FILE, ";", ...paste);
  };
  const list = async (): Promise<{ id: string; pid: number; label: string }[]> => {
    const listing = await tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_pid} #{window_name}");
    const lines = [...listing.matchAll(/^(%\d+) (\d+) (.*)$/gm)];
    return lines.map(([, id = "", pid, label = ""]) => ({ id, pid: Number(pid), label }));
  };

  return {
    watch: shellLine(["tmux", "-S", socket, "attach", "-r"]),
    details: { workspace: `${SESSION} on ${socket}`, pane: primary },
    run: async (argv) => void (await tmux("respawn-pane", "-k", "-t", primary, ...argv)),
    paste: (text) => send(text, "-p"),
    pressEnter: () => send("\r"),
    // A dead pane's notice scrolls its first line away. In a live one, history would pass for an old prompt.
    screen(pane = primary) {
      const capture = `capture-pane -p -J -t '${pane}'`;
      return tmux("if-shell", "-F", "-t", pane, "#{pane_dead}", `${capture} -S -5`, capture);
    },
    panes: async () => (await list()).map(({ id, label }) => ({ id, label, primary: id === primary })),
    holdsAgent: async (pane) => {
      const shell = (await list()).find(({ id }) => id === pane);
      return shell !== undefined && runsOneOf(shell.pid, agentNames);
    },
    close: async () => void (await tmux("kill-server")),
  };
}
