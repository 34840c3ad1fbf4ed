import { relative } from "node:path";
import { readTable } from "../ledger/edit.ts";
import { Refusal, unknownName } from "../model/refusal.ts";
import { hasRecordedEvidence, type Row } from "../model/row.ts";
import type { SessionView } from "../model/session.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { openLane } from "../sandbox/lane.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import { makeSandbox } from "../sandbox/sandbox.ts";
import { readText } from "../suite/text.ts";
import { parseTrace } from "../suite/trace.ts";
import { type Plan, planTrace, RELAUNCH, type Rules, rulesOf, type Step } from "./plan.ts";
import { judge, takeBaselines } from "./predicates/until.ts";
import { findScript } from "./rehearsal/script.ts";
import { cloneProduct, viewOf } from "./world.ts";

export function readPlan(suite: Suite, { file }: Feature, rules: Rules): Plan {
  const shown = relative(suite.configDir, file);
  return planTrace(parseTrace(readText(file), shown), shown, rules);
}

/** What is wrong with the suite's traces. It starts nothing and writes nothing. */
export async function traceFaults(suite: Suite): Promise<string[]> {
  const rules = await rulesOf(suite);
  // A ledger that cannot be read is reported by the check of the ledger.
  const rows = unlessRefused(() => readTable(suite.ledgerFile).rows);
  const faults: string[] = [];
  for (const feature of suite.features.filter(({ grade }) => grade === "session")) {
    const plan = feature.kind === "trace" ? unlessRefused(() => readPlan(suite, feature, rules), faults) : undefined;
    if (plan && rows) faults.push(...rowFaults(suite, feature, plan, rows));
  }
  return [...new Set(faults)];
}

/** Apart from the traces' own, since a run that does not rehearse need not read the scripts. */
export function rehearsalFaults(suite: Suite): string[] {
  const faults: string[] = [];
  for (const feature of suite.features)
    if (feature.grade === "session") unlessRefused(() => findScript(suite, feature), faults);
  return [...new Set(faults)];
}

function rowFaults(suite: Suite, feature: Feature, { steps }: Plan, rows: readonly Row[]): string[] {
  const listed = steps.flatMap((step) => step.rows);
  const ids = rows.map(({ id }) => id);
  const ref = feature.ref ?? feature.name;
  // Where another check goes by the same ref, only recorded evidence tells that the trace is meant.
  const isOnlyCheck = !suite.features.some((other) => other !== feature && other.name === ref);
  const cited = rows.filter(
    (row) => row.status === "proven" && row.ref === ref && (isOnlyCheck || hasRecordedEvidence(row)),
  );
  return [
    ...listed.filter((id) => !ids.includes(id)).map((id) => `"proves" names an ${unknownName("row", id, ids)}`),
    ...cited
      .filter(({ id, source }) => !listed.includes(id) && source !== `feature:${feature.name}`)
      .map(({ id }) => `the row ${id} is proven with this trace as its ref, but "proves" does not list it`),
  ].map((fault) => `${relative(suite.configDir, feature.file)}: ${fault}`);
}

/** The traces that already hold on a fresh home. One that cannot be read is left to `traceFaults`. */
export async function freshHomeFaults(prepared: PreparedCheckout, features: readonly Feature[]): Promise<string[]> {
  const { suite } = prepared;
  const rules = await rulesOf(suite);
  const traces = features.filter(({ kind }) => kind === "trace");
  if (traces.length === 0) return [];
  const sandbox = makeSandbox(prepared, openLane(prepared));
  try {
    const { paths } = sandbox;
    const root = rules.profile.cloneIsHome ? await cloneProduct(suite, paths, rules.profile) : suite.checkout;
    const view = viewOf(paths, root, paths.env, sandbox.confinement);
    const faults: string[] = [];
    for (const feature of traces) {
      const steps = unlessRefused(() => readPlan(suite, feature, rules))?.steps ?? [];
      // Later steps may hold now and not in their turn, as "no task is left" does.
      const first = steps.find(({ written }) => written.say !== RELAUNCH) ?? steps[0];
      if (!first || !(await holdsNow(first, view))) continue;
      const what = `step ${first.number}: "${first.written.until.trim()}" already holds on a fresh home`;
      faults.push(`${relative(suite.configDir, feature.file)}: ${what}, so it shows nothing that the agent does`);
    }
    return faults;
  } finally {
    sandbox.remove();
  }
}

async function holdsNow({ until }: Step, view: SessionView): Promise<boolean> {
  // What is counted from a baseline needs a session to count in.
  if (until.some(({ predicate, negated }) => predicate.baseline && !negated)) return false;
  const baselines = await takeBaselines(until, view).catch(() => undefined);
  return baselines !== undefined && (await judge(until, view, baselines)).kind === "holds";
}

function unlessRefused<T>(read: () => T, faults: string[] = []): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    faults.push(...error.message.split("\n"));
    return undefined;
  }
}
