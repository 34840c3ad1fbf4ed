import * as z from "zod/mini";
import type { Suite } from "../../model/suite.ts";
import type { AgentFileKind } from "../agent-files/model.ts";
import { type AgentFiles, readAgentFiles } from "../agent-files.ts";
import { missingHookFiles } from "./hook-files.ts";
import type { SourceKind } from "./kind.ts";
import { holdExactly, sourceOf, turnOff } from "./kind.ts";

const NOUNS: Record<AgentFileKind, string> = {
  skill: "skill",
  hook: "hook",
  slash: "slash command",
  subagent: "subagent",
};

/** The four kinds share one search. */
const searched = new WeakMap<Suite, AgentFiles>();

export const agentFileKinds: readonly SourceKind[] = Object.entries(NOUNS).map(([name, noun]) => ({
  name,
  rank: 2,
  settings: { agentFiles: z.boolean() },
  hold(suite, targets) {
    const isOn = suite.config.sources.agentFiles === true;
    if (!isOn && targets.length === 0) return { withoutRow: [], gone: [] };
    const found = searched.get(suite) ?? readAgentFiles(suite.checkout);
    searched.set(suite, found);
    const own = found.files.filter(({ kind }) => kind === name);
    const sources = own.map((file) => sourceOf(name, file.name, file.description));
    const { withoutRow, gone } = holdExactly(sources, targets, `is no ${noun} of this checkout`);
    const whyNone = found.files.length === 0 && "the checkout declares no skill, hook, slash command or subagent";
    const doubtOf = (): string | undefined => whyNone || found.warnings[0];
    const missing = name === "hook" ? missingHookFiles(suite.checkout, found) : [];
    if (!isOn) return { withoutRow: [], gone, doubtOf, warnings: missing };
    const barren = whyNone ? `${whyNone}; ${turnOff("agentFiles", "false")}` : undefined;
    return { withoutRow, gone, doubtOf, barren, warnings: [...found.warnings, ...missing] };
  },
}));
