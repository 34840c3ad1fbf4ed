import { relative } from "node:path";
import { readTable } from "../ledger/edit.ts";
import type { Finding } from "../model/finding.ts";
import { Refusal, unknownName } from "../model/refusal.ts";
import { hasRecordedEvidence, type Row } from "../model/row.ts";
import type { SessionView } from "../model/session.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { laneFor, openLane } from "../sandbox/lane.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import { makeSandbox, type Sandbox } from "../sandbox/sandbox.ts";
import { readText } from "../suite/text.ts";
import { parseTrace } from "../suite/trace.ts";
import { equipmentFaults } from "./agents/choose.ts";
import { type Plan, placeholdersIn, planTrace, RELAUNCH, type Rules, rulesOf, type Step } from "./plan.ts";
import { judge, takeBaselines } from "./predicates/until.ts";
import { breakingScripts, findScript, readScript } from "./rehearsal/script.ts";
import { setUpWorld } from "./set-up-world.ts";
import { slipsOf } from "./slips.ts";
import { cloneProduct, viewOf } from "./world.ts";

export function readPlan(suite: Suite, { file }: Feature, rules: Rules): Plan {
  const shown = relative(suite.configDir, file);
  return planTrace(parseTrace(readText(file), shown), shown, rules);
}

/** What is wrong with the suite's traces. It starts nothing and writes nothing. */
export async function traceFindings(suite: Suite): Promise<Finding[]> {
  const rules = await rulesOf(suite);
  // A ledger that cannot be read is reported by the check of the ledger.
  const rows = unlessRefused(() => readTable(suite.ledgerFile).rows);
  // What is given to the agent may be made by the build.
  const faults = suite.config.build ? [] : equipmentFaults(suite, suite.checkout);
  const slips: string[] = [];
  for (const feature of suite.features.filter(({ grade }) => grade === "session")) {
    const plan = feature.kind === "trace" ? unlessRefused(() => readPlan(suite, feature, rules), faults) : undefined;
    if (plan && rows) faults.push(...rowFaults(suite, feature, plan, rows));
    if (plan) slips.push(...(unlessRefused(() => slipsOf(rules, feature, plan), slips) ?? []));
  }
  return [
    ...[...new Set(faults)].map((text): Finding => ({ level: "not ok", text })),
    ...slips.map((text): Finding => ({ level: "warn", text })),
  ];
}

/** Apart from the traces' own, since a run that does not rehearse need not read the scripts. */
export function rehearsalFaults(suite: Suite): string[] {
  const faults: string[] = [];
  for (const feature of suite.features.filter(({ grade }) => grade === "session")) {
    unlessRefused(() => findScript(suite, feature), faults);
    for (const [row, file] of breakingScripts(suite.tracesDir, feature)) {
      unlessRefused(() => readScript(file, suite.configDir), faults);
      if (feature.kind === "trace" && !feature.proves.includes(row))
        faults.push(
          `${relative(suite.configDir, file)}: its trace does not prove it: ${unknownName("row", row, feature.proves)}`,
        );
    }
  }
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

/** The traces that already hold on a fresh home, or whose setup fails. One that cannot be read is left to `traceFindings`. */
export async function freshHomeFaults(
  prepared: PreparedCheckout,
  features: readonly Feature[],
  areReal = false,
): Promise<string[]> {
  const { suite } = prepared;
  const rules = await rulesOf(suite);
  const plans = features.flatMap((feature) => {
    const plan = feature.kind === "trace" ? unlessRefused(() => readPlan(suite, feature, rules)) : undefined;
    return plan ? [{ plan, file: relative(suite.configDir, feature.file) }] : [];
  });
  const staged = plans.filter(({ plan }) => plan.workspace ?? plan.setup);
  const plain = plans.filter((one) => !staged.includes(one));
  const faults: string[] = [];
  // Those that bring nothing can share a home.
  for (const group of [plain, ...staged.map((one) => [one])]) {
    const [first] = group;
    if (!first) continue;
    const sandbox = makeSandbox(prepared, laneFor(openLane(prepared), areReal));
    const undo: (() => unknown)[] = [];
    try {
      const view = await freshView(prepared, sandbox, rules, first.plan, undo);
      for (const { plan, file } of group) {
        const fault = await freshStepFault(plan, view);
        if (fault) faults.push(`${file}: ${fault}`);
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      faults.push(`${first.file}: ${error.message}`);
    } finally {
      for (const step of undo.reverse()) await step();
      sandbox.remove();
    }
  }
  return faults;
}

async function freshView(
  prepared: PreparedCheckout,
  sandbox: Sandbox,
  { suite, profile }: Rules,
  plan: Plan,
  undo: (() => unknown)[],
): Promise<SessionView> {
  const { paths } = sandbox;
  if (!plan.setup && !plan.workspace)
    return viewOf(
      paths,
      profile.cloneIsHome ? await cloneProduct(suite, paths, profile) : suite.checkout,
      paths.env,
      sandbox.confinement,
    );
  const placeholders = placeholdersIn(plan.steps, plan.answers).filter((name) => name !== "remoteOrigin");
  return (await setUpWorld({ prepared, sandbox, profile, plan, placeholders, emit() {} }, undo)).view;
}

export async function freshStepFault({ steps }: Plan, view: SessionView): Promise<string | undefined> {
  // Later steps may hold now and not in their turn, as "no task is left" does.
  const first = steps.find(({ written }) => written.say !== RELAUNCH) ?? steps[0];
  if (first && (await isForbiddenAlready(first, view)))
    return `step ${first.number}: its never, "${first.written.never?.trim()}", already holds on a fresh home; name files that are not there yet`;
  if (!first || !(await holdsNow(first, view))) return undefined;
  return `step ${first.number}: "${first.written.until.trim()}" already holds on a fresh home, so it shows nothing that the agent does`;
}

/** Before the agent starts it has done nothing, so "this file, and no skill yet" holds if the file is there. */
async function isForbiddenAlready({ never }: Step, view: SessionView): Promise<boolean> {
  const others = never.filter(({ predicate, negated }) => !(negated && predicate.role === "journal"));
  if (others.length === 0 || others.length === never.length || others.some(({ predicate }) => predicate.baseline))
    return false;
  return (await judge(others, view, new Map(), "never")).kind === "holds";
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
