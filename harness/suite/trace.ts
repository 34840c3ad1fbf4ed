import { distance } from "fastest-levenshtein";
import * as z from "zod/mini";
import { Refusal } from "../model/refusal.ts";
import { NAME } from "../model/row.ts";
import { parseJson } from "./json.ts";
import { validate } from "./validate.ts";

export const DEFAULT_PROJECT = "greeter";

const text = (meaning: string): z.ZodMiniString<string> => z.string().check(z.describe(meaning));
const isName = z.regex(NAME, "a name of letters, digits, dots, hyphens and underscores");

export const stepSchema = z.looseObject({
  say: text('The message to type. "" only waits, and "$relaunch" restarts the agent.'),
  until: text("Conditions joined by &&. The step holds when all of them do."),
  budgetSec: z.number().check(z.positive(), z.describe("How many seconds to wait for until.")),
  never: z.optional(text("Conditions joined by && that must not hold during the step.")),
  claim: z.optional(text("What the step shows, in plain language.")),
});

const answerSchema = z.strictObject({
  when: text("A pattern of the agent's last words. Case does not matter.").check(z.minLength(1)),
  say: text("The reply, which is typed once.").check(z.minLength(1)),
});

/** `traces/<name>.json`. Keys that it does not know are left alone, for notes. */
export const traceSchema = z.looseObject({
  feature: text("A label. The feature's name is the file's.").check(isName),
  project: z.optional(text(`The name of the seeded project; ${DEFAULT_PROJECT} by default.`).check(isName)),
  proves: z.optional(
    z
      .record(z.string().check(isName), z.int("the number of a step, from 1").check(z.positive()))
      .check(z.describe("For each row, the last step that proves it.")),
  ),
  uses: z.optional(z.array(z.string()).check(z.describe("Globs of further inputs, from the checkout."))),
  workspace: z.optional(
    text("A folder of the suite, of which the agent gets a fresh git repository to work in.").check(z.minLength(1)),
  ),
  setup: z.optional(text("A script of the suite, which runs before the agent starts.").check(z.minLength(1))),
  answers: z.optional(
    z.array(answerSchema).check(z.describe("What the user replies when the agent rests on a question.")),
  ),
  steps: z.array(stepSchema).check(z.minLength(1)),
});

export type TraceStep = z.infer<typeof stepSchema>;
export type Trace = z.infer<typeof traceSchema>;

/** Reads the form of a trace, or refuses it with a line a fault. What its steps mean is judged in session/. */
export function parseTrace(source: string, file: string): Trace {
  const trace = validate(traceSchema, parseJson(source.replace(/^\uFEFF/, ""), file), file);
  const { steps, proves = {} } = trace;
  refuseFaults(file, [
    ...misspeltKeys(trace, traceSchema),
    ...steps.flatMap((step, index) => misspeltKeys(step, stepSchema).map((fault) => `step ${index + 1}: ${fault}`)),
    ...Object.entries(proves)
      .filter(([, step]) => step > steps.length)
      .map(([row, step]) => `"proves.${row}" names step ${step}, and the last is ${steps.length}`),
  ]);
  return trace;
}

export function refuseFaults(file: string, faults: readonly string[]): void {
  if (faults.length > 0) throw new Refusal(faults.map((fault) => `${file}: ${fault}`).join("\n"));
}

/** A slip in an optional key would quietly weaken the trace. */
export function misspeltKeys(value: object, schema: { shape: object }): string[] {
  const known = Object.keys(schema.shape);
  return Object.keys(value).flatMap((key) => {
    const meant = known.find((name) => !(name in value) && distance(key.toLowerCase(), name.toLowerCase()) <= 2);
    return meant && !known.includes(key) ? [`unknown key "${key}"; did you mean "${meant}"?`] : [];
  });
}
