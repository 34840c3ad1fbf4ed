import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../model/refusal.ts";
import type { Predicate, StepRecord } from "../model/session.ts";
import { type OpenSession, watch } from "./open-session.ts";
import { PLACEHOLDER, RELAUNCH, type Step } from "./plan.ts";
import { type Baselines, judge, takeBaselines } from "./predicates/until.ts";
import type { Questions } from "./questions.ts";
import { silenceOfModel } from "./silence.ts";
import { EnvironmentFault, StepMissed } from "./stops.ts";

/** How long a message waits for the primary to end its turn. */
const REST_MS = { beforeQueueing: 60_000, most: 120_000 };
/** How far an agent's journal may be behind what it has done. */
const JOURNAL_LAG_MS = 500;

type Outcome = Pick<StepRecord, "ok" | "reason" | "vacuous" | "cutShort" | "wasForbidden">;

/** What is known of a step's waiting, however that ends. */
type Waiting = Pick<StepRecord, "answered" | "heldAfter" | "found" | "missed" | "beganMs"> & { waited(): number };

/** Plays steps, and makes a claim of each. */
export class StepPlayer {
  readonly records: StepRecord[] = [];
  #beforeRelaunch = new Map<Predicate, unknown>();
  /** The conditions that a step has seen become true. */
  readonly #earned = new Set<string>();
  #waiting: Waiting | undefined;
  #last: { step: Step; baselines: Baselines } | undefined;

  constructor(
    private readonly session: OpenSession,
    private readonly catalog: readonly Predicate[],
    private readonly questions: Questions,
    /** For each step, a shorter wait than its budget. */
    private readonly budgetsSec: readonly number[] = [],
  ) {}

  /** Plays one message and the waiting steps that follow it, as far as they hold. */
  async play(group: readonly Step[]): Promise<boolean> {
    let current = group[0] as Step;
    try {
      const { say } = current.written;
      if (say !== "") await this.#awaitPrompt(group);
      const baselines = await this.#baselinesOf(group);
      const carried = new Map<Step, string[]>();
      for (const step of group) carried.set(step, await this.#heldAlready(step, baselines));
      for (current of group) {
        const before = carried.get(current) ?? [];
        const vacuity = this.#vacuity(current, say, before);
        if (vacuity) return await this.#report(current, { ok: false, vacuous: true, reason: `vacuous: ${vacuity}` });
        if (current === group[0]) await this.#act(say);
        if (!(await this.#report(current, await this.#await(current, baselines), before))) return false;
        this.#last = { step: current, baselines };
        for (const { text } of current.until) if (!before.includes(text)) this.#earned.add(text);
      }
      return true;
    } catch (error) {
      if (error instanceof StepMissed)
        return this.#report(current, { ok: false, reason: error.message, cutShort: true });
      this.#record(current, { ok: false, reason: `not judged: ${messageOf(error)}` });
      throw error;
    }
  }

  /** A step's `never` ends with the step, and after the last one the agent may go on to do just that. */
  async lookAgain(): Promise<void> {
    const { step, baselines } = this.#last ?? {};
    if (!step?.never.length || !baselines) return;
    if ((await judge(step.never, this.session.view, baselines, "never")).kind !== "holds") return;
    const text = `${step.written.never} held after the last step; to forbid that, add a step that waits for turn.ended`;
    this.session.emit({ type: "warning", text });
  }

  /** Why the step would show nothing, if so. What a restart may show is that something earned still holds. */
  #vacuity({ until, written }: Step, say: string, before: readonly string[]): string | undefined {
    if (before.length < until.length) return undefined;
    if (written.say !== RELAUNCH)
      return `it held before ${say === "" ? "the agent started" : say === RELAUNCH ? "the restart" : "the message was typed"}`;
    const survives = before.some((text) => this.#earned.has(text));
    return survives ? undefined : "it held before the restart, and no earlier step saw any of it become true";
  }

  /** A message typed into a running turn could be credited with what that turn does, so rest comes first. */
  async #awaitPrompt(group: readonly Step[]): Promise<void> {
    const { primary, journal } = this.session;
    if (!primary.isLaunched) await primary.launch();
    const isTimed = group.some(({ until }) => until.some(({ predicate }) => predicate.role === "timing"));
    const mayQueue = journal !== undefined && !isTimed;
    const patience = mayQueue ? REST_MS.beforeQueueing : REST_MS.most;
    const isReady = await watch(this.session, patience, () => {
      if (primary.stop) throw new StepMissed(`${primary.stop} before the message, which was not typed`);
      return primary.activity === "resting" || undefined;
    });
    if (!isReady && !(mayQueue && primary.activity === "working"))
      throw new StepMissed(
        `the primary did not come to rest within ${patience / 1000} s, so the message was not typed`,
      );
  }

  async #baselinesOf(group: readonly Step[]): Promise<Baselines> {
    const { view } = this.session;
    if (group[0]?.written.say === RELAUNCH)
      for (const predicate of this.catalog.filter(({ role }) => role === "restart"))
        this.#beforeRelaunch.set(predicate, await predicate.baseline?.(view, []));
    const conditions = group.flatMap(({ until, never }) => [...until, ...never]);
    const baselines = await takeBaselines(conditions, view);
    for (const condition of conditions)
      if (condition.predicate.role === "restart")
        baselines.set(condition, this.#beforeRelaunch.get(condition.predicate));
    return baselines;
  }

  /** The conditions that hold now. It is not enough to be unsure whether all of them do. */
  async #heldAlready({ until }: Step, baselines: Baselines): Promise<string[]> {
    const judged = [];
    for (const condition of until) {
      // It is the product that runs a hook at the start, though no message can come before that.
      if (condition.text === "hook.ran:SessionStart" && !this.#earned.has(condition.text))
        judged.push({ condition, kind: "fails" as const });
      else judged.push({ condition, ...(await judge([condition], this.session.view, baselines)) });
    }
    // An interrupt stops the probes too, and that is no finding.
    this.session.guard();
    const blind = judged.find(({ kind }) => kind === "blind");
    if (blind?.kind === "blind" && !judged.some(({ kind }) => kind === "fails"))
      throw new StepMissed(`before the message, ${blind.reason}`);
    return judged.filter(({ kind }) => kind === "holds").map(({ condition }) => condition.text);
  }

  async #act(say: string): Promise<void> {
    const { primary, recorder, values } = this.session;
    if (say === "") return primary.isLaunched ? undefined : primary.launch();
    const message = say.replace(PLACEHOLDER, (_, name: string) => values[name] ?? "");
    recorder.message(message);
    if (say !== RELAUNCH) return primary.type(message);
    if (!(await primary.quit())) throw new EnvironmentFault("the primary did not exit when it was asked to");
    await recorder.snapshot();
    await primary.launch();
  }

  async #await({ until, never, written, number }: Step, baselines: Baselines): Promise<Outcome> {
    const { primary, view } = this.session;
    const [began, beganAt] = [performance.now(), Date.now()];
    const budgetSec = Math.min(written.budgetSec, this.budgetsSec[number - 1] ?? written.budgetSec);
    const waited = (): number => Math.round(performance.now() - began);
    const heldAfter: Record<string, number> = {};
    const found: Record<string, string> = {};
    const waiting: Waiting = { waited, heldAfter, found, beganMs: beganAt - this.session.recorder.beganAt };
    this.#waiting = waiting;
    // That something was not done is known only once the journal has caught up.
    const needsWhole = [...never, ...until.filter(({ negated }) => negated)].some(
      ({ predicate }) => predicate.role === "journal",
    );
    let reason = "";
    const look = async (): Promise<Outcome | undefined> => {
      const wanted = await judge(until, view, baselines, "until", ({ text }, seen) => {
        heldAfter[text] ??= waited();
        found[text] = seen;
      });
      waiting.missed = wanted.kind === "holds" ? undefined : wanted.missed;
      // After `until`, so that nothing forbidden can slip in between the two looks.
      const forbidden = never.length > 0 ? await judge(never, view, baselines, "never") : undefined;
      if (forbidden?.kind === "holds")
        return {
          ok: false,
          wasForbidden: true,
          reason: `${written.never} held, and never may in this step: ${forbidden.found.join("; ")}`,
        };
      if (wanted.kind !== "holds") reason = wanted.reason;
      else if (forbidden?.kind === "blind") reason = forbidden.reason;
      else if (!primary.hasTakenMessage) reason = "the primary has not taken the message";
      else if (primary.activity !== "gone") return { ok: true, reason: "holds" };
      else reason = "what it left behind holds, but the session is over";
      return primary.stop ? { ok: false, reason: `${primary.stop}: ${reason}` } : undefined;
    };
    const outcome = await watch(this.session, budgetSec * 1000, async () => {
      const seen = await look();
      if (seen) return seen.ok && needsWhole ? sleep(JOURNAL_LAG_MS).then(look) : seen;
      const question = await this.questions.look();
      if (question && "unanswered" in question)
        return {
          ok: false,
          reason: `the agent asked, and the trace has no answer: ${JSON.stringify(question.unanswered)}; ${reason}`,
        };
      if (!question) return undefined;
      waiting.answered = [...(waiting.answered ?? []), question.say];
      await this.#act(question.say);
      return undefined;
    });
    if (!outcome) this.#demandFairTry(beganAt, reason);
    const ms = waited();
    waiting.waited = () => ms;
    return outcome ?? { ok: false, reason: `not within ${budgetSec} s: ${reason}` };
  }

  /** Throws if it was not the product that used up the step's time. */
  #demandFairTry(beganAt: number, reason: string): void {
    const { primary, journal } = this.session;
    primary.demandReceipt();
    const excuse = journal?.workerFault();
    if (excuse) throw new EnvironmentFault(`a worker could not use the model, and the step ran out of time: ${excuse}`);
    const error = journal?.events().findLast(({ kind, at }) => kind === "error" && at >= beganAt);
    if (error) throw new EnvironmentFault(`the model could not be used, and the step ran out of time: ${error.text}`);
    const silence = primary.activity === "working" && silenceOfModel(journal?.events() ?? [], beganAt);
    if (silence && !this.session.isScripted)
      throw new EnvironmentFault(`the model had not answered for ${silence} s, and the step ran out of time`);
    const doubt = journal?.doubt();
    if (doubt && reason.endsWith(doubt)) throw new EnvironmentFault(reason);
  }

  #record({ written, rows, number }: Step, outcome: Outcome, carried: string[] = []): string {
    const { say, until, never, budgetSec, claim } = written;
    const { waited, ...seen } = this.#waiting ?? {};
    this.#waiting = undefined;
    const record = { say, until: until.trim(), never, budgetSec, ms: waited?.() ?? 0, rows, ...seen, ...outcome };
    this.records.push(carried.length > 0 ? { ...record, carried } : record);
    const text = `step ${number}: ${claim ?? record.until}`;
    this.session.recorder.add({ kind: "step", text, ok: outcome.ok });
    return text;
  }

  async #report(step: Step, outcome: Outcome, carried: string[] = []): Promise<boolean> {
    const { emit, recorder, primary } = this.session;
    await recorder.snapshot();
    const text = this.#record(step, outcome, carried);
    const screen = primary.isLaunched ? `\nthe primary's screen:\n${primary.lastWords}` : "";
    const detail = outcome.ok ? undefined : `expected: ${step.written.until.trim()}\nfound: ${outcome.reason}${screen}`;
    emit({
      type: "claim",
      ok: outcome.ok,
      text,
      rows: step.rows,
      detail,
      id: `step ${step.number}`,
      step: this.records.length,
    });
    if (outcome.ok && carried.length > 0)
      emit({ type: "note", text: `held before its message: ${carried.join(" && ")}` });
    return outcome.ok;
  }
}
