import { statSync } from "node:fs";
import { join, relative } from "node:path";
import type { Files } from "../git/tree.ts";
import { differences } from "../git/tree.ts";
import type { Present } from "../history/present.ts";
import type { Inputs, Machine } from "../model/inputs.ts";
import type { Claim, FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import { hashRow } from "../model/row.ts";
import type { Feature } from "../model/suite.ts";
import { filesMatching, hashesOf } from "../usage/changed-files.ts";
import type { CheckUsage } from "../usage/observer.ts";
import { isProgram } from "../usage/scripts.ts";
import type { Stamps } from "../usage/stamps.ts";
import { takeStamps, touchedSince } from "../usage/stamps.ts";
import { usersOf } from "../usage/used.ts";

/** Notes what the results of one run depend on, and whether any of that changes while the run goes on. */
export class InputsRecorder {
  /** The key of this run's machine. */
  readonly key: string;
  readonly machine: Machine;
  readonly #used = new Map<string, Files>();
  readonly #stamps: Stamps;
  readonly #beganMs = Date.now();
  readonly #rows: Map<string, Row>;
  readonly #ownRows: Map<string, Row>;

  /** Make it before the first check starts. `known` are all the features that the run may hold, and `due` those that run. */
  constructor(
    private readonly present: Present,
    known: readonly Feature[],
    due: readonly Feature[],
    private readonly timeoutSec: number | undefined,
  ) {
    const { suite, survey, rows } = present;
    this.machine = present.machine.describe([...new Set(known.flatMap(({ needs }) => needs))]);
    this.key = this.machine.salt.slice(0, 8);
    for (const { name, uses = [] } of due) this.#used.set(name, filesMatching(suite, uses));
    const extras = [...this.#used.values()].flatMap((files) => [...files.keys()]);
    const own = [...survey.suite.keys()].map((path) => this.#fromCheckout(path));
    this.#stamps = takeStamps(
      suite.checkout,
      new Set([...survey.checkout.keys(), ...own, ...survey.beyond.keys(), ...extras]),
    );
    this.#rows = new Map(rows.map((row) => [row.id, row]));
    this.#ownRows = new Map(rows.filter(({ source }) => source.startsWith("feature:")).map((row) => [row.source, row]));
  }

  inputsOf = ({ name, needs, uses = [] }: Feature, usage: CheckUsage | undefined, claims: readonly Claim[]): Inputs => {
    const named = claims.flatMap((claim) => claim.rows).map((id) => this.#rows.get(id));
    const rows = new Set([...named, this.#ownRows.get(`feature:${name}`)].filter((row) => row !== undefined));
    return {
      machine: this.key,
      needs,
      uses,
      files: Object.fromEntries([
        ...(this.#used.get(name) ?? []),
        ...hashesOf(this.present.suite.checkout, usage?.borrowed ?? []),
      ]),
      globs: usage?.globs ?? [],
      names: usage?.names ?? [],
      rows: Object.fromEntries([...rows].map((row) => [row.id, hashRow(row)])),
      timeoutSec: this.timeoutSec,
      confined: this.present.suite.config.confine ? true : undefined,
    };
  };

  /** The checkout's files that changed during the run, and the results marked with those among their inputs. */
  afterRun(after: Files, results: readonly FeatureResult[]): { changedByRun: string[]; results: FeatureResult[] } {
    const { suite, survey } = this.present;
    const touched = new Set([...touchedSince(suite.checkout, this.#stamps), ...differences(survey.checkout, after)]);
    const changedByRun = [...touched].filter((path) => survey.checkout.has(path) || after.has(path)).sort();
    const spoiled = new Set([...touched].filter((path) => !this.#isOutput(path, after)));
    for (const path of results.flatMap(({ inputs }) => Object.keys(inputs?.files ?? {})))
      if (this.#isTouchedNeighbour(path)) spoiled.add(path);
    if (spoiled.size === 0) return { changedByRun, results: [...results] };

    const own = [...survey.suite.keys()].filter((path) => spoiled.has(this.#fromCheckout(path)));
    const usedBy = usersOf(suite, survey, { checkout: changedByRun.filter((path) => spoiled.has(path)), suite: own });
    const beyond = [...survey.beyond.keys()].filter((path) => spoiled.has(path));
    const marked = results.map((result) => {
      const used = usedBy(result);
      const extras = Object.keys(result.inputs?.files ?? {}).filter((path) => spoiled.has(path));
      const changedUnder = [...new Set([...used.checkout, ...used.suite, ...beyond, ...extras])];
      return changedUnder.length > 0 && result.outcome !== "skipped" ? { ...result, changedUnder } : result;
    });
    return { changedByRun, results: marked };
  }

  /** Which files beside the checkout are inputs is known only after a check, so there is no earlier stamp of them. */
  #isTouchedNeighbour(path: string): boolean {
    if (!path.startsWith("../") || this.#stamps.has(path)) return false;
    const stat = statSync(join(this.present.suite.checkout, path), { throwIfNoEntry: false });
    return !stat || stat.ctimeMs > this.#beganMs;
  }

  /** A file that was absent or empty, and is no program, is taken for something that the run printed, as with `| tee log`. */
  #isOutput(path: string, after: Files): boolean {
    const before = this.#stamps.get(path);
    const wasEmpty = before === undefined || before.endsWith(" 0");
    return wasEmpty && !isProgram(path, after.get(path) ?? this.present.survey.checkout.get(path) ?? "");
  }

  #fromCheckout(path: string): string {
    const { checkout, configDir } = this.present.suite;
    return checkout === configDir ? path : relative(checkout, join(configDir, path));
  }
}
