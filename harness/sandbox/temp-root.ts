import { randomBytes } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { machineName } from "../model/host.ts";
import { messageOf, Refusal } from "../model/refusal.ts";
import { freshFolder, removeTree } from "./folders.ts";
import { type Leftover, stopLeftovers } from "./leftovers.ts";
import { keepPipesIn } from "./pipe.ts";
import { findProcess } from "./process-table.ts";

/** The temporary folder of one command. Every home, copy and pipe of that command is below it. */
export interface TempRoot {
  dir: string;
  /** For tmux, whose socket paths must be short: `dir` itself, or a second folder under /tmp. */
  sockets: string;
  /** Starts the mark of every process that the command starts. */
  mark: string;
}

/** Written into each scratch folder, so that `clean` can tell a dead run of ours from anything else. */
interface Owner extends TempRoot {
  pid: number;
  started: string;
  machine: string;
}

const PREFIX = "verify";
const OWNER_FILE = "verify-owner.json";
/** A socket path holds 103 bytes on macOS, and the terminal adds up to 55 of them. */
const LONGEST_SOCKET_ROOT = 48;

/** Runs `work`, then stops whatever it left running and, unless told to keep it, removes the folder. */
export async function withTempRoot<T>(work: (temp: TempRoot) => Promise<T>, { keep = false } = {}): Promise<T> {
  const dir = makeFolder(tmpdir());
  const sockets = Buffer.byteLength(dir) > LONGEST_SOCKET_ROOT ? makeFolder("/tmp") : dir;
  const temp: TempRoot = { dir, sockets, mark: `${randomBytes(8).toString("hex")}.` };
  const started = findProcess(process.pid)?.started ?? "";
  const owner: Owner = { ...temp, pid: process.pid, started, machine: machineName() };
  for (const folder of new Set([dir, sockets])) writeFileSync(join(folder, OWNER_FILE), JSON.stringify(owner));
  keepPipesIn(dir);
  try {
    return await work(temp);
  } finally {
    await stopLeftovers(temp);
    if (!keep) for (const folder of new Set([dir, sockets])) removeTree(folder);
  }
}

/** What runs of ours left in the temp folder, where the run itself is no longer alive. */
export function abandonedTempRoots(): TempRoot[] {
  return readdirSync(tmpdir()).flatMap((name) => {
    const owner = name.startsWith(`${PREFIX}-`) ? ownerOf(join(tmpdir(), name)) : undefined;
    const isDead = owner?.machine === machineName() && findProcess(owner.pid)?.started !== owner.started;
    return owner && isDead ? [owner] : [];
  });
}

export async function removeAbandoned(temp: TempRoot): Promise<Leftover[]> {
  const leftovers = await stopLeftovers({ ...temp, visited: true });
  for (const folder of [temp.sockets, temp.dir]) if (ownerOf(folder)?.mark === temp.mark) removeTree(folder);
  return leftovers;
}

function makeFolder(parent: string): string {
  try {
    return freshFolder(parent, PREFIX);
  } catch (error) {
    throw new Refusal(`cannot make a folder in ${parent} (${messageOf(error)}); set TMPDIR to a writable folder`);
  }
}

/** A copy of a scratch folder, another user's, or a link to one has no owner. */
function ownerOf(folder: string): Owner | undefined {
  try {
    const stat = lstatSync(folder);
    if (!stat.isDirectory() || stat.uid !== process.getuid?.()) return undefined;
    const owner: Owner = JSON.parse(readFileSync(join(folder, OWNER_FILE), "utf8"));
    const isHere = [owner.dir, owner.sockets].some(
      (path) => lstatSync(path, { throwIfNoEntry: false })?.ino === stat.ino,
    );
    return isHere && /^[0-9a-f]{16}\.$/.test(owner.mark) ? owner : undefined;
  } catch {
    return undefined;
  }
}
