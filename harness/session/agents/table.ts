import type { AgentName } from "../../model/config.ts";
import type { AgentKind } from "./agent.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";

/** By the config's `agent`, which is also the name of the program. */
export const AGENTS: Record<AgentName, AgentKind> = { claude, codex };
