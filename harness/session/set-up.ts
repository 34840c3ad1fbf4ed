import { appendFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { HealthCheck, SessionView } from "../model/session.ts";
import type { Terminal } from "../model/terminal.ts";
import { freshFolder } from "../sandbox/folders.ts";
import type { Agent } from "./agents/agent.ts";
import { agentNameOf, equipmentFaults, findAgent, setUpAgent } from "./agents/choose.ts";
import { codeUnchanged } from "./health.ts";
import type { SessionOrder } from "./order.ts";
import { toolsNamedIn } from "./plan.ts";
import { openRelay } from "./rehearsal/relay.ts";
import { type ScriptedModel, serveScript } from "./rehearsal/server.ts";
import { setUpWorld } from "./set-up-world.ts";
import { EnvironmentFault } from "./stops.ts";
import { openTerminal } from "./terminals/table.ts";
import { findRealProgram } from "./toolchain.ts";

/** All that a session is made of, before its primary starts. */
export interface SessionSetup {
  view: SessionView;
  values: Record<string, string>;
  agent: Agent;
  terminal: Terminal;
  model?: ScriptedModel;
  health: HealthCheck[];
  /** For the session's own files. */
  dir: string;
}

/** Each thing that it starts gets a step in `undo` at once. Run those from last to first. */
export async function setUpSession(request: SessionOrder, undo: (() => unknown)[]): Promise<SessionSetup> {
  const { prepared, sandbox, profile, script, plan } = request;
  const { suite } = prepared;
  const { paths } = sandbox;
  const terminalDir = freshFolder(prepared.temp.sockets, "t");
  const terminalProgram = findRealProgram(suite, suite.config.terminal) ?? suite.config.terminal;
  const reach = { read: [terminalProgram], write: [terminalDir] };
  const { view, values, env, confinement, dir, code } = await setUpWorld(request, undo, reach);
  const { root } = view;
  const program = findAgent(suite, root);

  const log = (line: string): void =>
    appendFileSync(join(paths.keep, "model.log"), `${line.replaceAll("\n", "\n    ")}\n`);
  const model = script && (await serveScript(script.turns, values, log, request.sessions.isLenient));
  if (model) undo.push(model.close);
  const isCutOff = model && confinement && !confinement.network;
  const relay = isCutOff ? await openRelay(model.url, freshFolder(prepared.temp.sockets, "m")) : undefined;
  if (relay) undo.push(relay.close);
  for (const name of script ? ["a scripted model", ...Object.keys(script.standIns)] : [])
    request.emit({ type: "stand-in", name });

  if (!program)
    throw new EnvironmentFault(`the clone has no ${agentNameOf(suite)}; is it ignored by git, and not built?`);
  const [lacking] = equipmentFaults(suite, root);
  if (lacking) throw new EnvironmentFault(`${lacking}; is it ignored by git, and not built?`);
  const home = realpathSync(paths.home);
  const agent = setUpAgent(suite, root, {
    program,
    dir: join(dir, "agent"),
    root: view.work,
    namedTools: toolsNamedIn(plan?.steps ?? []),
    trusted: [realpathSync(root), realpathSync(view.work), home, join(home, "projects", values.project ?? "")],
    sandbox: realpathSync(paths.dir),
    env,
    scripted: model?.url,
    bypassPermissions: profile.bypassPermissions === true,
  });
  request.redactor.addLogin(agent.secrets);
  const terminal = await openTerminal(suite.config.terminal, {
    program: terminalProgram,
    server: { confinement, prefix: relay?.prefix ?? [] },
    label: request.feature,
    cwd: view.work,
    env: agent.env,
    dir: terminalDir,
    agentNames: [agentNameOf(suite), ...(profile.workerPrograms ?? [])],
  });
  undo.push(() => terminal.close().catch(() => {}));
  view.terminal = terminal;
  return { view, values, agent, terminal, model, dir, health: [...(profile.health ?? []), codeUnchanged(code)] };
}
