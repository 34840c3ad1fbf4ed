import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { isOwnFolder, runsFolder } from "../evidence/folder.ts";
import { checkSeal, SEAL_FILE } from "../evidence/seal.ts";
import { messageOf, Refusal } from "../model/refusal.ts";
import type { RunResult } from "../model/result.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { freshFolder } from "../sandbox/folders.ts";

export const RESULT_FILE = "result.json";

export interface StoredRun {
  dir: string;
  result: RunResult;
}

/** The folder of a RUN, given as that folder, its archive, its `run.log` or its `result.json`. */
export async function locateRun(run: string): Promise<string> {
  const path = resolve(run);
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat)
    throw new Refusal(`there is no run at ${path}; give a run folder, its archive, its run.log or its result.json`);
  if (stat.isDirectory()) return path;
  if (!stat.isFile()) throw new Refusal(`${path} is a pipe or a device; save the run to a file first`);
  if (["run.log", RESULT_FILE].includes(basename(path))) return dirname(path);
  if (/\.(json|log|txt)$/.test(path)) {
    throw new Refusal(
      `${path} is not part of a run; give a run folder, its archive, or the run.log or result.json in it`,
    );
  }
  const unpacked = freshFolder(tmpdir(), "verify-archive");
  process.once("exit", () => rmSync(unpacked, { recursive: true, force: true }));
  return (await import("../evidence/archive.ts")).unpack(path, unpacked);
}

/** Reads a run whose seal holds. */
export function readSealedRun(dir: string): StoredRun {
  const result = readResult(dir);
  const { problems } = checkSeal(dir);
  if (problems.length > 0)
    throw new Refusal(`the seal of ${dir} is broken: ${someOf(problems)}; run again for evidence that can be trusted`);
  return { dir, result };
}

export function readResult(dir: string): RunResult {
  const file = join(dir, RESULT_FILE);
  if (!existsSync(file)) throw new Refusal(`${dir} has no ${RESULT_FILE}: it is not a run, or the run was killed`);
  let result: Partial<RunResult> | null;
  try {
    result = JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    throw new Refusal(`${file} cannot be read: ${messageOf(error)}`);
  }
  if (Number(result?.format) > 1) throw new Refusal(`${file} has format ${result?.format}, which needs a newer verify`);
  const isWhole =
    result?.format === 1 && Array.isArray(result.features) && result.checkout && result.suite && result.verdict;
  if (!isWhole) throw new Refusal(`${file} is not the result of a verify run`);
  return result as RunResult;
}

/** This checkout's finished runs of this suite, the latest first. Their seals are not checked. */
export function* finishedRuns(suite: Pick<Suite, "checkout" | "configDir">): Generator<StoredRun> {
  for (const { dir } of sealedFolders(suite.checkout)) {
    try {
      const result = readResult(dir);
      if (result.state === "finished" && result.suite.root === suite.configDir) yield { dir, result };
    } catch {
      // Not a run's result: compare and sabotage keep their evidence here too.
    }
  }
}

export function latestRun(suite: Pick<Suite, "checkout" | "configDir">): StoredRun | undefined {
  for (const run of finishedRuns(suite)) return run;
  return undefined;
}

/** The latest first. The seal is written last, so its time is when the run ended. */
export function sealedFolders(checkout: string): { dir: string; endedMs: number }[] {
  const parent = runsFolder(checkout);
  return (isOwnFolder(parent) ? readdirSync(parent) : [])
    .flatMap((name) => {
      const seal = existsSync(join(parent, name, SEAL_FILE)) && statSync(join(parent, name, SEAL_FILE));
      return seal ? { dir: join(parent, name), endedMs: seal.mtimeMs } : [];
    })
    .sort((a, b) => b.endedMs - a.endedMs || (a.dir < b.dir ? 1 : -1));
}
