import { hashFile } from "../git/tree.ts";
import type { SessionRecord } from "../model/session.ts";
import { agentNameOf } from "./agents/choose.ts";
import type { SessionOrder } from "./order.ts";
import type { SessionSetup } from "./set-up.ts";

type Description = Pick<SessionRecord, "agent" | "model" | "endpoint" | "terminal">;

/** What the session is held with. An endpoint is named without any login in its address. */
export async function describe(
  { prepared: { suite } }: SessionOrder,
  { agent, model, view }: SessionSetup,
): Promise<Description> {
  const [program = ""] = agent.argv;
  // An unknown program may not know --version, and would start a second time.
  const version = agent.journal
    ? /\d+\.\d+\S*/.exec((await view.run([program, "--version"], view.scratch)).output)?.[0]
    : hashFile(program)?.slice(7, 19);
  return {
    agent: { name: agentNameOf(suite), version: version ?? "unknown", program },
    model: model ? "scripted" : agent.model,
    endpoint: model ? "scripted" : (agent.endpoint?.replace(/\/\/[^/]*@/, "//").replace(/\?.*/, "") ?? "default"),
    terminal: suite.config.terminal,
  };
}

/** The text of `session.txt`. */
export function factSheet({ agent, model, endpoint, terminal, tokens }: SessionRecord, setup: SessionSetup): string {
  const facts = {
    terminal,
    ...setup.terminal.details,
    agent: `${agent.name} ${agent.version} (${agent.program})`,
    model: `${model}, endpoint ${endpoint}`,
    home: setup.view.home,
    PATH: setup.agent.env.PATH,
    tokens: tokens ? `${tokens.input} in, ${tokens.output} out` : "not known for this agent",
  };
  return Object.entries(facts)
    .map(([key, value]) => `${key}: ${value}\n`)
    .join("");
}
