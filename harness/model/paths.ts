import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

export const CONFIG_FILE = "verify.config.json";

export function evidenceRoot(): string {
  return resolve(process.env.VERIFY_EVIDENCE_ROOT || join(tmpdir(), "fm-verification-artifacts"));
}

/** Whether `path` is `dir` or lies below it. */
export function isWithin(dir: string, path: string): boolean {
  const way = relative(dir, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function isInstalled(path: string): boolean {
  return path.split(sep).includes("node_modules");
}

/** The caller's PATH. A relative entry would mean another folder inside a home, so it is dropped. */
export function callerPath(): string[] {
  const entries = (process.env.PATH ?? "").split(delimiter).filter((entry) => isAbsolute(entry));
  return [...new Set([...entries, dirname(process.execPath)])];
}

/** The folder of a check's snapshots, which stands beside it. */
export function snapshotsOf(check: string): string {
  return check.replace(/(\.verify)?\.\w+$/, ".snapshots");
}
