import { randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Redactor } from "../evidence/redact.ts";
import { hashFile, readTree } from "../git/tree.ts";
import type { CheckEvent } from "../model/check.ts";
import type { HealthCheck, SessionProfile, SessionView } from "../model/session.ts";
import type { Terminal } from "../model/terminal.ts";
import { buildTree } from "../sandbox/build.ts";
import { freshFolder } from "../sandbox/folders.ts";
import { widen } from "../sandbox/lane.ts";
import { stopLeftovers } from "../sandbox/leftovers.ts";
import { pathsAmong } from "../sandbox/needed-paths.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Agent } from "./agents/agent.ts";
import { agentNameOf, findAgent, setUpAgent } from "./agents/choose.ts";
import { codeUnchanged } from "./health.ts";
import { leaseRemote } from "./lease.ts";
import { openRelay } from "./rehearsal/relay.ts";
import type { Script } from "./rehearsal/script.ts";
import { type ScriptedModel, serveScript } from "./rehearsal/server.ts";
import { EnvironmentFault } from "./stops.ts";
import { openTerminal } from "./terminals/table.ts";
import { findRealProgram, linkTools, paneEnvironment, SESSION_MARK } from "./toolchain.ts";
import { cloneProduct, seedOrigin, viewOf } from "./world.ts";

export interface SessionRequest {
  prepared: PreparedCheckout;
  sandbox: Sandbox;
  profile: SessionProfile;
  feature: string;
  project: string;
  /** The placeholders that its messages may use. */
  placeholders: readonly string[];
  /** With it, the session is a rehearsal. */
  script?: Script;
  maxTokens?: number;
  /** A limit on the whole, beside the budgets of its steps. */
  timeoutSec?: number;
  signal: AbortSignal;
  redactor: Redactor;
  emit(event: CheckEvent): void;
  announce(line: string): void;
}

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
export async function setUpSession(request: SessionRequest, undo: (() => unknown)[]): Promise<SessionSetup> {
  const { prepared, sandbox, profile, script } = request;
  const { suite } = prepared;
  const { paths } = sandbox;
  const root = await cloneProduct(suite, paths, profile);
  request.emit({ type: "copy", root });
  const tracked = [...(await readTree(root)).files.keys()];
  linkTools(suite, root);
  const built = suite.config.build && (await buildTree(suite.config.build, root, prepared.temp, request.signal));
  if (built && !built.ok)
    throw new EnvironmentFault(`the session's clone did not build (${built.ending}):\n${built.output.slice(-2000)}`);
  const code = new Map(tracked.map((path) => [path, hashFile(join(root, path)) ?? "gone"]));

  const dir = join(paths.dir, "session");
  mkdirSync(join(dir, "agent"), { recursive: true, mode: 0o700 });
  const ownership = { ...sandbox.ownership, mark: sandbox.ownership.mark + SESSION_MARK, dir };
  undo.push(async () => {
    for (const { pid, command, stopped } of await stopLeftovers(ownership))
      if (!stopped)
        request.emit({ type: "warning", text: `left running, and could not be stopped: ${command} (pid ${pid})` });
  });
  const env = paneEnvironment(prepared, paths, root, script);
  const program = findAgent(suite, root);
  const terminalProgram = findRealProgram(suite, suite.config.terminal) ?? suite.config.terminal;
  const terminalDir = freshFolder(prepared.temp.sockets, "t");
  const needed = [...pathsAmong(env), program ?? "", terminalProgram];
  const confinement = sandbox.confinement && widen(sandbox.confinement, needed, [terminalDir]);
  const view = viewOf(paths, root, env, confinement, request.signal);
  const values = await seed(request, view, undo);

  const log = (line: string): void =>
    appendFileSync(join(paths.keep, "model.log"), `${line.replaceAll("\n", "\n    ")}\n`);
  const model = script && (await serveScript(script.turns, values, log));
  if (model) undo.push(model.close);
  const isCutOff = model && confinement && !confinement.network;
  const relay = isCutOff ? await openRelay(model.url, freshFolder(prepared.temp.sockets, "m")) : undefined;
  if (relay) undo.push(relay.close);
  for (const name of script ? ["a scripted model", ...Object.keys(script.standIns)] : [])
    request.emit({ type: "stand-in", name });

  if (!program)
    throw new EnvironmentFault(`the clone has no ${agentNameOf(suite)}; is it ignored by git, and not built?`);
  const home = realpathSync(paths.home);
  const agent = setUpAgent(suite, {
    program,
    dir: join(dir, "agent"),
    root,
    trusted: [realpathSync(root), home, join(home, "projects", request.project)],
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
    cwd: root,
    env: agent.env,
    dir: terminalDir,
    agentNames: [agentNameOf(suite), ...(profile.workerPrograms ?? [])],
  });
  undo.push(() => terminal.close().catch(() => {}));
  view.terminal = terminal;
  return { view, values, agent, terminal, model, dir, health: [...(profile.health ?? []), codeUnchanged(code)] };
}

/** Makes what the placeholders stand for. */
async function seed(
  request: SessionRequest,
  view: SessionView,
  undo: (() => unknown)[],
): Promise<Record<string, string>> {
  const { project, placeholders, sandbox } = request;
  const values: Record<string, string> = {
    home: view.home,
    root: view.root,
    project,
    unique: randomBytes(4).toString("hex"),
  };
  if (placeholders.includes("projectOrigin")) {
    view.project = { name: project, ...(await seedOrigin(view, join(sandbox.paths.dir, "origin"), project)) };
    values.projectOrigin = view.project.origin;
  }
  if (!placeholders.includes("remoteOrigin")) return values;
  if (request.script) {
    request.emit({ type: "stand-in", name: "a local repository as the remote" });
    view.remote = (await seedOrigin(view, join(sandbox.paths.dir, "remote"), project)).origin;
  } else {
    const { url, release } = await leaseRemote();
    undo.push(release);
    view.remote = url;
  }
  return { ...values, remoteOrigin: view.remote };
}
