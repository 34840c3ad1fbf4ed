import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync, readSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { join } from "node:path";
import { freshFolder } from "./folders.ts";

/**
 * Output travels through named pipes. Node's own pipes are sockets, on which `echo >/dev/stderr`
 * fails, and a plain file is truncated by it.
 */
export interface Pipe {
  /** For the child. Close it once the child has it. */
  writeFd: number;
  /** Hands over what is waiting now, without waiting for writers that live on. */
  drain(): void;
  /** Drains, then discards whatever comes later: closing would kill a background writer. */
  finish(): void;
  /** Calls back once every writer has gone, at once if that is now. */
  whenClosed(action: () => void): void;
  /** Whether a writer was left at the last read. */
  isHeld(): boolean;
}

const BATCH = 8;
/** More than a pipe can hold, so that a writer that never stops cannot keep `drain` busy. */
const MOST_READS = 32;
const chunk = Buffer.allocUnsafe(64 * 1024);
const spare: string[] = [];
let folder: string | undefined;

/** Names the folder in which this process may make pipes. */
export function keepPipesIn(dir: string): void {
  folder = dir;
  spare.length = 0;
}

/** `onData` must copy what it keeps: the buffer is used again. */
export function openPipe(onData: (data: Buffer) => void): Pipe {
  const path = spare.pop() ?? makePipes();
  const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writeFd = openSync(path, constants.O_WRONLY);
  const madeIn = folder;
  let listening = true;
  const deliver = (length: number): boolean => {
    if (listening) onData(chunk.subarray(0, length));
    return true;
  };
  const options = { fd: readFd, readable: true, writable: false, onread: { buffer: chunk, callback: deliver } };
  const socket = new Socket(options as SocketConstructorOpts);
  const recycle = (): void => {
    if (socket.destroyed) return;
    socket.destroy();
    if (madeIn === folder) spare.push(path);
  };
  socket.on("end", recycle).on("error", () => socket.destroy());
  socket.resume().unref();

  const drain = (): void => {
    for (let reads = 0; reads < MOST_READS && !socket.destroyed; reads++) {
      const length = readWaiting(readFd);
      if (length === undefined) return;
      if (length === 0) recycle();
      else deliver(length);
    }
  };
  const finish = (): void => {
    drain();
    listening = false;
  };
  const whenClosed = (action: () => void): void => {
    drain();
    if (socket.destroyed) action();
    else socket.once("close", action);
  };
  return { writeFd, drain, finish, whenClosed, isHeld: () => !socket.destroyed };
}

export function closeWriteEnd(pipe: Pipe): void {
  closeSync(pipe.writeFd);
}

/** Zero once every writer has gone; undefined when one is left and has nothing to say. */
function readWaiting(fd: number): number | undefined {
  try {
    return readSync(fd, chunk);
  } catch {
    return undefined;
  }
}

function makePipes(): string {
  if (folder === undefined) throw new Error("keepPipesIn() must come before the first process");
  const batch = freshFolder(folder, "pipes");
  const paths = Array.from({ length: BATCH }, (_, index) => join(batch, String(index)));
  execFileSync("mkfifo", paths, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, stdio: "ignore" });
  spare.push(...paths.slice(1));
  return join(batch, "0");
}
