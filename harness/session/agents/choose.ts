import { existsSync, realpathSync } from "node:fs";
import { basename } from "node:path";
import type { Suite } from "../../model/suite.ts";
import { locateCommand } from "../../sandbox/needs.ts";
import { findRealProgram } from "../toolchain.ts";
import type { Agent, AgentSetting } from "./agent.ts";
import { setUpCustom } from "./custom.ts";
import { AGENTS } from "./table.ts";

export function agentNameOf({ config: { agent } }: Suite): string {
  return typeof agent === "string" ? agent : basename(agent.command[0] ?? "");
}

/** Where the config's agent program is, if it is there. One of the product's own is taken from `root`. */
export function findAgent(suite: Suite, root: string): string | undefined {
  const { agent } = suite.config;
  const [written = ""] = typeof agent === "string" ? [agent] : agent.command;
  const onPath = written.includes("/") ? undefined : findRealProgram(suite, written);
  if (typeof agent === "string" || onPath) return onPath;
  const [program = ""] = locateCommand([written], root);
  return program.includes("/") && existsSync(program) ? program : undefined;
}

export function setUpAgent({ config: { agent } }: Suite, setting: AgentSetting): Agent {
  // An agent knows its folders by their real names.
  if (typeof agent === "string") return AGENTS[agent].setUp({ ...setting, root: realpathSync(setting.root) });
  return setUpCustom(setting, locateCommand(agent.command, setting.root).slice(1), agent.ready);
}
