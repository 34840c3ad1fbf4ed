import { chmodSync, existsSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Confinement } from "../model/confinement.ts";
import { findBubblewrap, writablePaths } from "./confine.ts";
import { removeTree } from "./folders.ts";
import { partsHolding, pathsNeededBy } from "./needed-paths.ts";
import type { PreparedCheckout } from "./prepare.ts";

/**
 * Where confined checks run, one after another. A TypeScript worker serves many checks and its mounts are
 * fixed when it starts, so their sandboxes are made in folders that it can already write.
 */
export interface Lane extends Confinement {
  dir: string;
  sockets: string;
}

let lanesMade = 0;

/** Undefined when the suite is not confined. */
export function openLane(prepared: PreparedCheckout): Lane | undefined {
  const { suite, temp } = prepared;
  const { confine } = suite.config;
  if (!confine) return undefined;
  const program = findBubblewrap();
  // Short, because it is part of the paths of sockets.
  const name = `_${(lanesMade++).toString(36)}`;
  const [dir, sockets, tmp] = [join(temp.dir, name), join(temp.sockets, name), join(temp.dir, `${name}-tmp`)];
  // Without the cache of tsx, each run would compile every check again.
  const hasTypeScript = suite.features.some(({ kind }) => kind === "typescript");
  const cache = hasTypeScript ? [join(tmpdir(), `tsx-${process.geteuid?.()}`)] : [];
  const write = [...new Set([...writablePaths(suite), ...cache, dir, sockets])];
  for (const path of [...write, tmp]) if (!existsSync(path)) mkdirSync(path, { recursive: true });
  return {
    ...{ program, dir, sockets, tmp, reports: temp.dir },
    ...partsHolding([...pathsNeededBy(prepared), ...write]),
    write: write.map((path) => realpathSync(path)),
    network: confine !== true && confine.network === true,
  };
}

/** Gives the next check a /tmp with nothing of the last one's in it. */
export function emptyTmp({ tmp, fromTmp }: Confinement): void {
  chmodSync(tmp, 0o1777);
  for (const name of readdirSync(tmp)) {
    // Removing a mount point from outside would take the mount from a worker that lives on.
    const isMountPoint = fromTmp.has(name) && fromTmp.get(name) === undefined;
    if (!isMountPoint) removeTree(join(tmp, name));
  }
  placeLinks(tmp, fromTmp);
}

/** The same confinement and the same /tmp, with more to read and to write. */
export function widen(confinement: Confinement, read: readonly string[], write: readonly string[] = []): Confinement {
  const more = partsHolding(read);
  placeLinks(confinement.tmp, new Map([...more.fromTmp].filter(([name]) => !confinement.fromTmp.has(name))));
  return {
    ...confinement,
    fromTmp: new Map([...confinement.fromTmp, ...more.fromTmp]),
    fromRun: [...new Set([...confinement.fromRun, ...more.fromRun])].sort(),
    write: [...confinement.write, ...write.map((path) => realpathSync(path))],
  };
}

function placeLinks(tmp: string, entries: Confinement["fromTmp"]): void {
  for (const [name, target] of entries) if (target !== undefined) symlinkSync(target, join(tmp, name));
}

/** A real session has to reach its model, whatever the config says. */
export function laneFor(lane: Lane | undefined, isRealSession: boolean): Lane | undefined {
  return lane && isRealSession ? { ...lane, network: true } : lane;
}
