import { readSurvey } from "../evidence/survey.ts";
import type { Tree } from "../git/tree.ts";
import { differences } from "../git/tree.ts";
import type { Change, Machine } from "../model/inputs.ts";
import { lazily, once } from "../model/once.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Row } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { MachineProbe } from "../sandbox/machine.ts";
import { codeChangeIn, ignoredBy, isAmong } from "../suite/code.ts";
import { changedExtras, changedInputs } from "../usage/changed-files.ts";
import { surveyOf } from "../usage/survey.ts";
import type { StoredRun } from "./runs.ts";

/** The code, the ledger's rows and the machine as they are now, which stored results are held to. */
export class Present {
  readonly machine: MachineProbe;
  readonly #sources: Map<string, string>;
  #survey: Survey | undefined;

  constructor(
    readonly suite: Suite,
    readonly tree: Tree,
    readonly rows: readonly Row[],
    /** The user's checkout, where the suite is aimed at a copy of it. */
    origin?: string,
  ) {
    this.machine = new MachineProbe(suite, origin);
    this.#sources = new Map(rows.map(({ id, source }) => [id, source]));
  }

  get survey(): Survey {
    this.#survey ??= surveyOf(this.suite, this.tree.files);
    return this.#survey;
  }

  /** Returns a function that says why a result of this run is outdated. `outputs` are reports, and no code. */
  changesSince({ dir, result: run }: StoredRun, outputs: readonly string[] = []): (result: FeatureResult) => Change[] {
    const then = run.machines && readSurvey(dir);
    // Without inputs, all that can be told is whether anything at all has changed.
    const ofWhole = lazily((): Change[] =>
      codeChangeIn(this.suite, run, this.tree, this.survey.suite) ? [{ kind: "code" }] : [],
    );
    if (!then) return ofWhole;

    const apart = [...run.outputs, ...outputs];
    const filesOf = changedInputs(this.suite, then, this.survey, (path) => isAmong(apart, path));
    const sources = new Map(run.verdict.rows.filter(({ ref }) => ref !== "").map(({ id, source }) => [id, source]));
    // A file that came while the run went on is in neither survey once it has gone again, and a check may have read it.
    const isIgnored = ignoredBy(this.suite);
    const passing = run.changedByRun.filter(
      (path) =>
        !then.checkout.has(path) && !this.survey.checkout.has(path) && !isIgnored(path) && !isAmong(apart, path),
    );
    const ofMachine = once((key) => this.#machineChanges(run.machines?.[key]));
    const named = (kind: "file" | "program" | "row" | "file under the run", names: readonly string[]): Change[] =>
      names.map((name) => ({ kind, name }));
    return (result) => {
      const { inputs, claims, changedUnder = [] } = result;
      if (!inputs) return ofWhole();
      const programs = run.machines?.[inputs.machine]?.programs ?? {};
      const rows = [...new Set(claims.flatMap((claim) => claim.rows))];
      const needs = inputs.needs.filter((need) => programs[need] !== this.machine.identify(need));
      return [
        ...named("file under the run", [...changedUnder, ...(result.reused ? [] : passing)]),
        ...named("file", [
          ...filesOf(result),
          ...changedExtras(this.suite, inputs, apart),
          ...needs.filter((need) => need.includes("/")),
        ]),
        ...named(
          "row",
          rows.filter((id) => sources.get(id) !== this.#sources.get(id)),
        ),
        ...named(
          "program",
          needs.filter((need) => !need.includes("/")),
        ),
        ...ofMachine(inputs.machine),
      ];
    };
  }

  #machineChanges(then: Machine | undefined): Change[] {
    if (!then) return [{ kind: "platform" }];
    const now = this.machine.describe([], then.salt);
    const changes: Change[] = [];
    for (const name of differences(new Map(Object.entries(then.variables)), new Map(Object.entries(now.variables))))
      changes.push({ kind: "variable", name });
    for (const [name, identity] of Object.entries(now.programs))
      if (then.programs[name] !== identity) changes.push({ kind: "program", name });
    for (const kind of ["platform", "verify"] as const) if (then[kind] !== now[kind]) changes.push({ kind });
    return changes;
  }
}
