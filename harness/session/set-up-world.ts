// All that a session has before its agent: the clone, the environment, the projects and what the trace puts in place.
import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "../git/tree.ts";
import { hashFile, readTree } from "../git/tree.ts";
import type { Confinement } from "../model/confinement.ts";
import { LIMITS } from "../model/limits.ts";
import type { SessionView } from "../model/session.ts";
import { excerpt } from "../model/words.ts";
import { buildTree } from "../sandbox/build.ts";
import { widen } from "../sandbox/lane.ts";
import { stopLeftovers } from "../sandbox/leftovers.ts";
import { pathsAmong } from "../sandbox/needed-paths.ts";
import { DEFAULT_PROJECT } from "../suite/trace.ts";
import { findAgent } from "./agents/choose.ts";
import { leaseRemote } from "./lease.ts";
import type { SessionOrder } from "./order.ts";
import { makeWorkspace, runSetup } from "./stage.ts";
import { EnvironmentFault } from "./stops.ts";
import { linkTools, paneEnvironment, SESSION_MARK } from "./toolchain.ts";
import { cloneProduct, seedOrigin, viewOf } from "./world.ts";

type WorldRequest = Pick<
  SessionOrder,
  "prepared" | "sandbox" | "profile" | "plan" | "placeholders" | "script" | "emit"
> & { signal?: AbortSignal };

export interface World {
  view: SessionView;
  values: Record<string, string>;
  env: Record<string, string>;
  confinement?: Confinement;
  /** For the session's own files. */
  dir: string;
  /** The clone's tracked files, as they were before any setup. */
  code: Files;
}

/** `reach` is what a confined session must get at besides. */
export async function setUpWorld(
  request: WorldRequest,
  undo: (() => unknown)[],
  reach: { read: string[]; write: string[] } = { read: [], write: [] },
): Promise<World> {
  const { prepared, sandbox, profile, script, plan, signal = new AbortController().signal } = request;
  const { suite } = prepared;
  const { paths } = sandbox;
  const root = await cloneProduct(suite, paths, profile);
  request.emit({ type: "copy", root });
  const tracked = [...(await readTree(root)).files.keys()];
  linkTools(suite, root);
  const built = suite.config.build && (await buildTree(suite.config.build, root, prepared.temp, signal));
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
  const needed = [...pathsAmong(env), findAgent(suite, root) ?? "", ...reach.read];
  const confinement = sandbox.confinement && widen(sandbox.confinement, needed, reach.write);
  const view = viewOf(paths, root, env, confinement, signal);
  await makeWorkspace(suite, plan ?? {}, view, paths.dir);
  const values = await seed(request, view, undo);
  if (plan?.setup) {
    const printed = await runSetup(suite, plan.setup, view);
    request.emit({ type: "note", text: `setup: ${plan.setup}\n${excerpt(printed, LIMITS.excerptCharacters)}` });
  }

  return { view, values, env, confinement, dir, code };
}

/** Makes what the placeholders stand for. */
async function seed(
  request: WorldRequest,
  view: SessionView,
  undo: (() => unknown)[],
): Promise<Record<string, string>> {
  const { placeholders, sandbox } = request;
  const project = request.plan?.project ?? DEFAULT_PROJECT;
  const values: Record<string, string> = {
    home: view.home,
    root: view.root,
    work: view.work,
    folder: sandbox.paths.dir,
    braces: "{{",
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
