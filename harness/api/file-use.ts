import { AsyncLocalStorage } from "node:async_hooks";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { fileURLToPath } from "node:url";
import { quote } from "shlex";

/** The calls that take a path first, by the command that does the same to it. */
const CALLS = {
  cat: ["readFile", "open", "createReadStream", "copyFile", "link", "openAsBlob"],
  find: ["readdir", "opendir", "cp", "symlink", "glob"],
  test: ["exists", "stat", "lstat", "access", "readlink"],
};

const ours = new AsyncLocalStorage<true>();
let listener: ((line: string) => void) | undefined;

/** From now on each file that this process reads is told to the listener, as a line of shell. */
export function watchFileUse(): void {
  for (const api of [fs, fs.promises] as unknown as Record<string, (...args: unknown[]) => unknown>[]) {
    for (const [command, names] of Object.entries(CALLS)) {
      for (const name of names.flatMap((one) => [one, `${one}Sync`])) {
        const original = api[name];
        if (!original) continue;
        api[name] = new Proxy(original, {
          apply(target, self, args) {
            if (listener && !ours.getStore()) tell(command, args[0]);
            return Reflect.apply(target, self, args);
          },
        });
      }
    }
  }
  syncBuiltinESMExports();
}

export function listenToFileUse(next: typeof listener): void {
  listener = next;
}

/** For the harness's own work on behalf of a check, which reads the whole checkout and makes nothing an input. */
export function unwatched<T>(work: () => T): T {
  return ours.run(true, work);
}

function tell(command: string, path: unknown): void {
  const text = path instanceof URL && path.protocol === "file:" ? fileURLToPath(path) : path;
  if (typeof text === "string" || Buffer.isBuffer(text)) listener?.(`${command} ${quote(String(text))}`);
}
