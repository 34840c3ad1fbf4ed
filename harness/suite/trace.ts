import { distance } from "fastest-levenshtein";
import * as z from "zod/mini";
import { messageOf } from "../model/refusal.ts";
import { NAME } from "../model/row.ts";

const text = (): z.ZodMiniString<string> => z.string("must be text");
const name = (): z.ZodMiniString<string> => text().check(z.regex(NAME, "must be letters, digits, . _ and -"));
const SECONDS = "must be a number of seconds above 0";
const STEP_NUMBER = "must be the number of a step, from 1";

export const stepSchema = z.looseObject(
  {
    say: text().check(z.describe('The message to type. "" only waits, and "$relaunch" restarts the agent.')),
    until: text().check(z.describe("Conditions joined by &&. The step holds when all of them do.")),
    budgetSec: z.number(SECONDS).check(z.positive(SECONDS), z.describe("How long to wait for until.")),
    never: z.optional(text().check(z.describe("Conditions joined by && that must not hold during the step."))),
    claim: z.optional(text().check(z.describe("What the step shows, in plain language."))),
  },
  "must be an object with say, until and budgetSec",
);

/** `traces/<name>.json`. Keys that it does not know are left alone, for notes. */
export const traceSchema = z.looseObject(
  {
    feature: name().check(z.describe("A label. The feature's name is the file's.")),
    project: z.optional(name().check(z.describe("The name of the seeded project; greeter by default."))),
    proves: z.optional(
      z
        .record(name(), z.int(STEP_NUMBER).check(z.positive(STEP_NUMBER)), "must map row ids to step numbers")
        .check(z.describe("For each row, the last step that proves it.")),
    ),
    steps: z.array(stepSchema, "must be a list of steps").check(z.minLength(1, "must hold at least one step")),
  },
  "must be a JSON object",
);

export type TraceStep = z.infer<typeof stepSchema>;
export type Trace = z.infer<typeof traceSchema>;
export type Parsed<T> = { ok: true; value: T } | { ok: false; faults: string[] };

/** Reads the form of a trace. What its messages and conditions mean is judged in session/. */
export function parseTrace(source: string): Parsed<Trace> {
  const parsed = parseJson(source, traceSchema);
  if (!parsed.ok) return parsed;
  const { steps, proves = {} } = parsed.value;
  const faults = [
    ...misspeltKeys(parsed.value, traceSchema),
    ...steps.flatMap((step, index) => misspeltKeys(step, stepSchema).map((fault) => `step ${index + 1}: ${fault}`)),
    ...Object.entries(proves)
      .filter(([, step]) => step > steps.length)
      .map(([row, step]) => `proves.${row} names step ${step}, and the last is ${steps.length}`),
  ];
  return faults.length > 0 ? { ok: false, faults } : parsed;
}

export function parseJson<T>(source: string, schema: z.ZodMiniType<T>): Parsed<T> {
  let json: unknown;
  try {
    json = JSON.parse(source.replace(/^\uFEFF/, ""));
  } catch (error) {
    return { ok: false, faults: [`it is not JSON: ${messageOf(error)}`] };
  }
  return parseValue(json, schema);
}

export function parseValue<T>(value: unknown, schema: z.ZodMiniType<T>): Parsed<T> {
  const result = schema.safeParse(value);
  if (result.success) return { ok: true, value: result.data };
  const faults = result.error.issues.map((issue) =>
    issue.code === "unrecognized_keys"
      ? `${placeOf(issue.path)} has the unknown key ${issue.keys.join(", ")}`
      : `${placeOf(issue.path)} ${issue.message}`,
  );
  return { ok: false, faults };
}

/** `steps.0.say` reads as `step 1: say`. */
function placeOf(path: readonly PropertyKey[]): string {
  const dotted = path.map((key) => (typeof key === "number" ? key + 1 : String(key))).join(".");
  return dotted.replace(/\b(step|turn)s\.(\d+)(\.?)/g, (_, noun, n, dot) => `${noun} ${n}${dot && ": "}`) || "it";
}

/** A slip in an optional key would quietly weaken the trace. */
export function misspeltKeys(value: object, schema: { shape: object }): string[] {
  const known = Object.keys(schema.shape);
  return Object.keys(value).flatMap((key) => {
    const meant = known.find((name) => !(name in value) && distance(key.toLowerCase(), name.toLowerCase()) <= 2);
    return meant && !known.includes(key) ? [`unknown key "${key}"; did you mean "${meant}"?`] : [];
  });
}
