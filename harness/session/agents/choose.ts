import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { customAgent, knownAgent } from "../../model/config.ts";
import { CONFIG_FILE } from "../../model/paths.ts";
import { messageOf } from "../../model/refusal.ts";
import type { Suite } from "../../model/suite.ts";
import { locateCommand } from "../../sandbox/needs.ts";
import { readJson } from "../../suite/json.ts";
import { findRealProgram } from "../toolchain.ts";
import type { Agent, AgentSetting } from "./agent.ts";
import { setUpCustom } from "./custom.ts";
import { AGENTS } from "./table.ts";

export function agentNameOf({ config: { agent } }: Suite): string {
  return basename(writtenProgram(agent));
}

function writtenProgram(agent: Suite["config"]["agent"]): string {
  return knownAgent(agent)?.name ?? customAgent(agent)?.command[0] ?? "";
}

/** Where the config's agent program is, if it is there. One of the product's own is taken from `root`. */
export function findAgent(suite: Suite, root: string): string | undefined {
  const { agent } = suite.config;
  const written = writtenProgram(agent);
  const onPath = written.includes("/") ? undefined : findRealProgram(suite, written);
  if (knownAgent(agent) || onPath) return onPath;
  const [program = ""] = locateCommand([written], root);
  return program.includes("/") && existsSync(program) ? program : undefined;
}

/** What the config gives the agent, and `root` lacks. The program would start without it, and say nothing. */
export function equipmentFaults({ config }: Suite, root: string): string[] {
  const { plugins = [], mcp } = knownAgent(config.agent) ?? {};
  const faults = plugins
    .filter((path) => !statSync(resolve(root, path), { throwIfNoEntry: false })?.isDirectory())
    .map((path) => `agent.plugins: there is no folder ${path} in ${root}`);
  try {
    if (mcp && !(readJson(resolve(root, mcp)) as { mcpServers?: object } | null)?.mcpServers)
      faults.push(`agent.mcp: ${mcp} has no "mcpServers"`);
  } catch (error) {
    faults.push(`agent.mcp: ${messageOf(error)}`);
  }
  return faults.map((fault) => `${CONFIG_FILE}: ${fault}`);
}

/** `clone` is the code under test, and `setting.root` where the agent works. */
export function setUpAgent(
  { config: { agent } }: Suite,
  clone: string,
  setting: Omit<AgentSetting, "plugins" | "mcp" | "args">,
): Agent {
  const { name, plugins = [], mcp, args = [] } = knownAgent(agent) ?? {};
  // An agent knows its folders by their real names.
  const inClone = (path: string): string => realpathSync(resolve(clone, path));
  const whole = { ...setting, plugins: plugins.map(inClone), mcp: mcp && inClone(mcp), args };
  if (name) return AGENTS[name].setUp({ ...whole, root: realpathSync(setting.root) });
  const { command = [], ready = "" } = customAgent(agent) ?? {};
  return setUpCustom(whole, locateCommand(command, clone).slice(1), ready);
}
