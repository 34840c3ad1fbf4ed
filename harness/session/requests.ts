import * as z from "zod/mini";
import type { Ending } from "../model/check.ts";
import { Refusal } from "../model/refusal.ts";
import { DEFAULT_PROJECT, misspeltKeys, refuseFaults, stepSchema } from "../suite/trace.ts";
import { validate } from "../suite/validate.ts";
import type { OpenSession } from "./open-session.ts";
import { byMessage, orderFaults, placeholdersIn, planStep, RELAUNCH, type Rules, type Step } from "./plan.ts";
import { endingOf } from "./session.ts";
import type { StepPlayer } from "./steps.ts";

const checkStepSchema = z.extend(stepSchema, { rows: z.optional(z.array(z.string())) });
const requestSchema = z.union([
  z.object({ type: z.literal("places") }),
  z.object({ type: z.enum(["play", "say"]), steps: z.unknown() }),
]);

/** Serves the requests of a TypeScript check, one after another, under the rules that a trace is held to. */
export class CheckRequests {
  /** Set when something other than the check ended the session. */
  ending: Ending | undefined;
  readonly #played: Step[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #open = 0;

  constructor(
    private readonly player: StepPlayer,
    private readonly session: OpenSession,
    private readonly rules: Rules,
    /** The rows of steps that name none. */
    private readonly proves: string[],
  ) {}

  answer(request: unknown): Promise<unknown> {
    this.#open++;
    const answer = this.#queue
      .then(() => this.#serve(validate(requestSchema, request, "session")))
      .finally(() => this.#open--);
    this.#queue = answer.catch((error) => {
      this.ending ??= error instanceof Refusal ? { kind: "faulted", reason: error.message } : endingOf(error);
    });
    return answer;
  }

  get isServing(): boolean {
    return this.#open > 0;
  }

  /** Its steps all held, and waited for no more than the agent's start or the end of a turn. */
  get hasOnlyTalked(): boolean {
    const roles = this.#played.flatMap(({ until }) => until.map(({ predicate }) => predicate.role));
    const isIdle = roles.every((role) => role === "timing" || role === "startup");
    return roles.length > 0 && isIdle && this.player.records.every(({ ok }) => ok);
  }

  /** Resolves when no request is being served. */
  async settle(): Promise<void> {
    await this.#queue;
  }

  async #serve(request: z.infer<typeof requestSchema>): Promise<unknown> {
    if (this.ending) throw new Error("the session is over");
    const { view } = this.session;
    if (request.type === "places") return { root: view.root, projectOrigin: view.project?.origin };
    for (const group of byMessage(this.#plan(request.steps, request.type === "say"))) {
      if (this.player.records.some(({ ok }) => !ok) || !(await this.player.play(group))) return false;
    }
    return true;
  }

  /** A bare message only waits for the end of its turn, so it names no row: the check's own claims do. */
  #plan(written: unknown, isBareMessage: boolean): Step[] {
    const faults: string[] = [];
    const steps = validate(z.array(checkStepSchema).check(z.minLength(1)), written, "session").map((step, index) => {
      faults.push(...misspeltKeys(step, checkStepSchema));
      const rows = isBareMessage ? [] : (step.rows ?? this.proves);
      return planStep(step, this.#played.length + index + 1, rows, this.rules, faults);
    });
    if (steps[0]?.written.say === "" && (this.#played.length > 0 || isBareMessage))
      faults.push("a step that only waits belongs in the same play() as the message that it waits on");
    if (isBareMessage && steps[0]?.written.say === RELAUNCH) faults.push(`${RELAUNCH} is a step for play()`);
    if (placeholdersIn(steps).includes("remoteOrigin")) faults.push("only a trace can use {{remoteOrigin}}");
    this.#played.push(...steps);
    const plan = { project: DEFAULT_PROJECT, steps: this.#played };
    if (faults.length === 0 && !isBareMessage) faults.push(...steps.flatMap((step) => orderFaults(step, plan)));
    refuseFaults("session", faults);
    return steps;
  }
}
