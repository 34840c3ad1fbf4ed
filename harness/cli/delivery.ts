// How `run` and `merge` end: the options for it, the files they leave and the exit status.
import { accessSync, constants, existsSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { RESULT_FILE } from "../history/runs.ts";
import { isWithin } from "../model/paths.ts";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import type { RunView } from "../report/view.ts";
import type { FinishedRun } from "../run/finish.ts";
import type { Where } from "./command.ts";
import { declareGates, type GateOptions } from "./gate-options.ts";
import { interruptStatus } from "./interrupt.ts";
import { printJson } from "./output.ts";
import { openView } from "./view.ts";

export interface DeliveryOptions extends GateOptions, Where {
  allowBroken?: boolean;
  junit?: string;
  archive?: string;
  json?: boolean;
}

export interface Delivery {
  /** The runs that are read from the checkout, relative to it. */
  inputs: string[];
  /** The reports that will be written into the checkout, relative to it. */
  outputs: string[];
  openView(features: number): Promise<RunView>;
  /** Writes the files that were asked for, and returns the exit status. */
  deliver(finished: FinishedRun): Promise<number>;
}

/** A shell sees only the low byte of a status, and gives those above 125 a meaning of its own. */
const HIGHEST_STATUS = 125;

export const DELIVERY_EXITS: Record<string, string> = {
  0: "no feature failed and no gate missed",
  "1-125": "that many features failed; at least 1 when a gate missed",
  2: 'two features failed; or, without a "verification:" line, bad usage or a refusal',
};

export function declareDelivery(command: Command): Command {
  return declareGates(
    command
      .option("--allow-broken", "leave out of the exit status a feature that fails only by known defects")
      .option("--junit <file>", "also write the result as JUnit XML")
      .option("--archive <file.tgz>", "also pack the evidence into this file")
      .option("--json", "print result.json in place of the lines"),
  );
}

export function prepareDelivery(suite: Suite, options: DeliveryOptions, runs: readonly string[] = []): Delivery {
  const junit = outputFile(options.junit, "--junit");
  const archive = outputFile(options.archive, "--archive");
  if (junit && junit === archive) throw new Refusal(`--junit and --archive both name ${junit}; give each its own file`);
  const inCheckout = (path: string | undefined): string[] =>
    path && path !== suite.checkout && isWithin(suite.checkout, path) ? [relative(suite.checkout, path)] : [];
  return {
    inputs: [...runs, options.baseline].map(wholeRun).flatMap(inCheckout),
    outputs: [junit, archive].flatMap(inCheckout),
    openView: (features) => openView(options, features),
    async deliver({ dir, result, failures }) {
      if (options.json) printJson({ ...result, evidence: dir });
      if (junit) writeFileSync(junit, (await import("../report/junit.ts")).renderJunit(result));
      if (archive) await (await import("../evidence/archive.ts")).pack(dir, archive);
      return interruptStatus() ?? Math.max(Math.min(failures, HIGHEST_STATUS), result.missedGates.length > 0 ? 1 : 0);
    },
  };
}

/** The folder or the archive that a RUN stands for. */
export function wholeRun(named: string | undefined): string | undefined {
  if (named === undefined || !existsSync(named)) return undefined;
  return realpathSync(["run.log", RESULT_FILE].includes(basename(named)) ? dirname(named) : named);
}

/** Found out before the run, and not after it. */
export function outputFile(written: string | undefined, flag: string): string | undefined {
  if (written === undefined) return undefined;
  const file = resolve(written);
  try {
    if (existsSync(`${file}/`)) throw new Error();
    accessSync(existsSync(file) ? file : `${dirname(file)}/`, constants.W_OK);
    return join(realpathSync(dirname(file)), basename(file));
  } catch {
    throw new Refusal(`${flag}: cannot write ${file}; name a file in a folder that exists and is writable`);
  }
}
