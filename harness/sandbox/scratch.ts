import { randomBytes } from "node:crypto";
import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { dirSync } from "tmp-promise";
import { codeOf, messageOf, Refusal } from "../model/refusal.ts";
import { type Leftover, stopLeftovers } from "./leftovers.ts";
import { keepPipesIn } from "./pipe.ts";
import { findProcess } from "./process-table.ts";

/** The temporary folder of one command. Every home, copy and pipe of that command is below it. */
export interface Scratch {
  dir: string;
  /** For tmux, whose socket paths must be short: `dir` itself, or a second folder under /tmp. */
  sockets: string;
  /** Starts the mark of every process that the command starts. */
  mark: string;
}

/** Written into each scratch folder, so that `clean` can tell a dead run of ours from anything else. */
interface Owner extends Scratch {
  pid: number;
  started: string;
  machine: string;
}

const PREFIX = "verify";
const OWNER_FILE = "verify-owner.json";
/** A socket path holds 103 bytes on macOS, and the terminal adds up to 55 of them. */
const LONGEST_SOCKET_ROOT = 48;

/** Runs `work`, then stops whatever it left running and, unless told to keep it, removes the folder. */
export async function withScratch<T>(work: (scratch: Scratch) => Promise<T>, { keep = false } = {}): Promise<T> {
  const dir = makeFolder(tmpdir());
  const sockets = Buffer.byteLength(dir) > LONGEST_SOCKET_ROOT ? makeFolder("/tmp") : dir;
  const scratch: Scratch = { dir, sockets, mark: `${randomBytes(8).toString("hex")}.` };
  const started = findProcess(process.pid)?.started ?? "";
  const owner: Owner = { ...scratch, pid: process.pid, started, machine: machineName() };
  for (const folder of new Set([dir, sockets])) writeFileSync(join(folder, OWNER_FILE), JSON.stringify(owner));
  keepPipesIn(dir);
  try {
    return await work(scratch);
  } finally {
    await stopLeftovers(scratch);
    if (!keep) for (const folder of new Set([dir, sockets])) removeTree(folder);
  }
}

/** What runs of ours left in the temp folder, where the run itself is no longer alive. */
export function abandonedScratches(): Scratch[] {
  return readdirSync(tmpdir()).flatMap((name) => {
    const owner = name.startsWith(`${PREFIX}-`) ? ownerOf(join(tmpdir(), name)) : undefined;
    const isDead = owner?.machine === machineName() && findProcess(owner.pid)?.started !== owner.started;
    return owner && isDead ? [owner] : [];
  });
}

export async function removeAbandoned(scratch: Scratch): Promise<Leftover[]> {
  const leftovers = await stopLeftovers({ ...scratch, visited: true });
  for (const folder of [scratch.sockets, scratch.dir]) if (ownerOf(folder)?.mark === scratch.mark) removeTree(folder);
  return leftovers;
}

/** Removes a folder of ours, also where a check took away its own write permission. */
export function removeTree(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
  } catch (error) {
    if (!["EACCES", "EPERM", "ENOTEMPTY"].includes(codeOf(error) ?? "")) throw error;
    unlockFolders(dir);
    rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
  }
}

// Only folders: a file may be a hard link to one of the user's git objects.
function unlockFolders(dir: string): void {
  chmodSync(dir, 0o700);
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (entry.isDirectory()) unlockFolders(join(dir, entry.name));
  }
}

function makeFolder(parent: string): string {
  try {
    return dirSync({ tmpdir: parent, template: `${PREFIX}-XXXXXX`, keep: true }).name;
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

/** Process ids mean something only on one host and, on Linux, in one namespace. */
function machineName(): string {
  return process.platform === "linux" ? `${hostname()} ${readlinkSync("/proc/self/ns/pid")}` : hostname();
}
