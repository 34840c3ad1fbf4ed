import type { Config } from "../../model/config.ts";
import type { Terminal, TerminalOptions } from "../../model/terminal.ts";
import { openHerdr } from "./herdr/terminal.ts";
import { openTmux } from "./tmux.ts";

/** By the config's `terminal`, which is also the name of the program. */
const TERMINALS: Record<Config["terminal"], (options: TerminalOptions) => Promise<Terminal>> = {
  tmux: openTmux,
  herdr: openHerdr,
};

/** Opens a terminal with one empty pane, for the primary. */
export function openTerminal(name: Config["terminal"], options: TerminalOptions): Promise<Terminal> {
  return TERMINALS[name](options);
}
