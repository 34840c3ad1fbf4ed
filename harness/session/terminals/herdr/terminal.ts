import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { join as shellLine } from "shlex";
import type { Pane, Terminal, TerminalOptions } from "../../../model/terminal.ts";
import { runsOneOf } from "../../family.ts";
import { HerdrError, type Result } from "./api.ts";
import { type HerdrServer, startServer } from "./server.ts";

const SCREEN_LINES = 55;
const CLEAR_MS = 10_000;
const POLL_MS = 20;

/**
 * Herdr closes a pane when its program ends, and cannot start another in it. So the primary's pane runs this loop.
 * It obeys two lines, and drops all else: a shell would run a message that was typed just as the agent died.
 */
const KEEPER = `set -m; trap : INT QUIT
modes=$(stty -g)
while stty -echo; IFS= read -r line; do
  case $line in
    "clear $1") printf '\\033c\\033[3J' ;;
    "run $1") stty "$modes"; /bin/sh "$2"; stty "$modes" ;;
  esac
done`;

/** Opens a workspace on a Herdr server of our own. */
export async function openHerdr(options: TerminalOptions): Promise<Terminal> {
  const server = await startServer(options);
  try {
    return await openWorkspace(server, options);
  } catch (error) {
    await server.stop();
    throw error;
  }
}

async function openWorkspace(server: HerdrServer, { label, cwd, dir, agentNames }: TerminalOptions): Promise<Terminal> {
  const { call } = server;
  const [word, script] = [randomUUID(), join(dir, "run.sh")];
  const { tab } = await call("workspace.create", { cwd, label, focus: true });
  // Only a layout can name a pane's program. It replaces the tab that the workspace came with.
  const root = { type: "pane", cwd, command: ["/bin/sh", "-c", KEEPER, "keeper", word, script] };
  const { layout } = await call("layout.apply", { tab_id: tab.tab_id, tab_label: "primary", focus: true, root });
  const primary = layout.focused_pane_id;

  const tellKeeper = (order: "clear" | "run"): Promise<unknown> =>
    call("pane.send_text", { pane_id: primary, text: `\n${order} ${word}\n` });
  // Asked for plain text, Herdr would send wheel events to a resting full-screen agent, to read its history.
  const screen = async (pane = primary): Promise<string> => {
    const params = { pane_id: pane, source: "recent_unwrapped", format: "ansi", lines: SCREEN_LINES };
    return stripVTControlCharacters((await call("pane.read", params)).read.text).replaceAll("\r\n", "\n");
  };

  return {
    watch: server.attach,
    details: { herdr: server.version, workspace: `${layout.workspace_id} in ${server.session}`, pane: primary },
    async run(argv) {
      // The last program's prompt must not be taken for the next one's.
      await tellKeeper("clear");
      for (const began = performance.now(); (await screen()).trim() !== ""; await sleep(POLL_MS))
        if (performance.now() - began > CLEAR_MS) throw new Error("the primary's pane in herdr did not become free");
      writeFileSync(script, `exec ${shellLine([...argv])}\n`);
      await tellKeeper("run");
    },
    paste: async (text) => void (await call("pane.send_input", { pane_id: primary, text })),
    pressEnter: async () => void (await call("pane.send_input", { pane_id: primary, keys: ["enter"] })),
    screen,
    panes: async () => panesOf(await call("session.snapshot", {}), primary),
    async holdsAgent(pane) {
      // Herdr's own detection knows only the agents that it ships with, and lags behind an exit.
      try {
        return runsOneOf((await call("pane.process_info", { pane_id: pane })).process_info.shell_pid, agentNames);
      } catch (error) {
        if (error instanceof HerdrError && error.code === "pane_not_found") return false;
        throw error;
      }
    },
    close: server.stop,
  };
}

/** Of every workspace: a product may give each worker its own. */
function panesOf({ snapshot }: Result<"session.snapshot">, primary: string): Pane[] {
  // Where Herdr fails to collect its panes, it lists none.
  if (!snapshot.panes.some(({ pane_id }) => pane_id === primary))
    throw new Error("herdr's list of panes lacks the primary's");
  return snapshot.panes.map(({ pane_id, tab_id }) => {
    const tab = snapshot.tabs.find((candidate) => candidate.tab_id === tab_id);
    if (!tab) throw new Error(`herdr's list of tabs lacks ${tab_id}`);
    return { id: pane_id, label: tab.label, primary: pane_id === primary };
  });
}
