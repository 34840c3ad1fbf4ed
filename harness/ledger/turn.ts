// One writer at a time. The lock is a folder with one file in it, named after its holder. A rename takes it, and succeeds
// only where there is no holder. Lock libraries name no holder, so they can tell neither a dead one nor a lost lock.
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../evidence/seal.ts";
import { machineName } from "../model/host.ts";
import { codeOf } from "../model/refusal.ts";

export interface Turn {
  isHeld(): boolean;
  release(): void;
}

const STALE_MS = 10_000;
const PATIENCE_MS = 40_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function takeTurn(file: string): Promise<Turn> {
  const lock = `${fs.realpathSync(file)}.lock`;
  const machine = sha256(machineName()).slice(0, 12);
  const name = `${machine}-${process.pid}`;
  const own = join(lock, name);
  let beat: NodeJS.Timeout | undefined;
  const release = (): void => {
    clearInterval(beat);
    for (const signal of SIGNALS) process.off(signal, interrupted);
    if (beat && succeeds(() => fs.unlinkSync(own))) succeeds(() => fs.rmdirSync(lock));
  };
  const interrupted = (signal: NodeJS.Signals): void => {
    release();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, interrupted);
  try {
    const deadline = performance.now() + PATIENCE_MS;
    while (!(isFree(lock, machine) && take(lock, name))) {
      if (performance.now() > deadline) throw new Error("another verify is changing it; try again");
      await sleep(20 + Math.random() * 80);
    }
  } catch (error) {
    release();
    throw error;
  }
  const isHeld = (): boolean => succeeds(() => fs.utimesSync(own, new Date(), new Date()));
  beat = setInterval(isHeld, STALE_MS / 5).unref();
  return { isHeld, release };
}

/** Puts out a holder that is dead, or has given no sign of life for long. */
function isFree(lock: string, machine: string): boolean {
  const isStale = (path: string): boolean =>
    Math.abs(Date.now() - (fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)) > STALE_MS;
  let holders: string[] = [];
  succeeds(() => holders.push(...fs.readdirSync(lock)));
  // An empty folder is the lock of an older verify.
  if (holders.length === 0) return isStale(lock);
  holders = holders.filter((holder) => {
    const [where, pid] = holder.split("-");
    const isGone = (where === machine && isDead(Number(pid))) || isStale(join(lock, holder));
    return !(isGone && succeeds(() => fs.unlinkSync(join(lock, holder))));
  });
  return holders.length === 0;
}

function take(lock: string, name: string): boolean {
  const draft = `${lock}.${name}`;
  try {
    fs.mkdirSync(draft, { recursive: true });
    fs.writeFileSync(join(draft, name), "");
    fs.renameSync(draft, lock);
    return true;
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    if (["ENOTEMPTY", "EEXIST"].includes(codeOf(error) ?? "")) return false;
    throw error;
  }
}

function isDead(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

function succeeds(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
