import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { isOwnFolder } from "../evidence/folder.ts";
import { checkSeal } from "../evidence/seal.ts";
import { evidenceRoot } from "../model/paths.ts";
import { messageOf, Refusal } from "../model/refusal.ts";
import type { FeatureResult, RunResult } from "../model/result.ts";
import { someOf } from "../model/words.ts";
import { freshFolder } from "../sandbox/folders.ts";

export const RESULT_FILE = "result.json";

export interface StoredRun {
  dir: string;
  result: RunResult;
}

/** The folder of a RUN, given as that folder, its archive, its `run.log` or its `result.json`. */
export async function locateRun(run: string): Promise<string> {
  const path = existsSync(run) ? resolve(run) : (storedUnder(run) ?? resolve(run));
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

/** Reports call a run by the name of its folder. */
function storedUnder(name: string): string | undefined {
  const root = evidenceRoot();
  const checkouts = /^\d{8}T[\w.-]+$/.test(name) && existsSync(root) ? readdirSync(root) : [];
  return checkouts
    .map((folder) => join(root, folder, name))
    .find((dir) => isOwnFolder(dirname(dir)) && existsSync(dir));
}

/** Reads a run whose seal holds. */
export function readSealedRun(dir: string): StoredRun {
  const { digest, problems } = checkSeal(dir);
  // Without a seal, the first thing to say is whether it is a run at all.
  if (digest === undefined) readResult(dir);
  if (problems.length > 0)
    throw new Refusal(`the seal of ${dir} is broken: ${someOf(problems)}; run again for evidence that can be trusted`);
  return { dir, result: readResult(dir) };
}

export function readResult(dir: string, name: string = RESULT_FILE): RunResult {
  const file = join(dir, name);
  if (!existsSync(file)) throw new Refusal(`${dir} has no ${name}: it is not a run, or the run was killed`);
  let result: Partial<RunResult> | null;
  try {
    result = JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    throw new Refusal(`${file} cannot be read: ${messageOf(error)}`);
  }
  if (Number(result?.format) > 1) throw new Refusal(`${file} has format ${result?.format}, which needs a newer verify`);
  if (!isWhole(result)) throw new Refusal(`${file} is not the result of a verify run`);
  return result;
}

function isWhole(result: Partial<RunResult> | null): result is RunResult {
  if (result?.format !== 1 || !result.checkout || !result.suite) return false;
  const { features, verdict, changedByRun, outputs } = result;
  const isFeature = (feature: FeatureResult | null): boolean =>
    typeof feature?.name === "string" &&
    Array.isArray(feature.claims) &&
    feature.claims.every((claim) => Array.isArray(claim?.rows));
  return [features, verdict?.rows, changedByRun, outputs].every(Array.isArray) && (features ?? []).every(isFeature);
}
