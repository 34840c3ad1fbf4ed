import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import * as z from "zod/mini";
import { messageOf, Refusal, unknownName } from "../../model/refusal.ts";
import type { Feature, Suite } from "../../model/suite.ts";
import { parseJson } from "../../suite/json.ts";
import { readText } from "../../suite/text.ts";
import { refuseFaults } from "../../suite/trace.ts";
import { validate } from "../../suite/validate.ts";
import { PLACEHOLDER } from "../plan.ts";

const text = (meaning: string): z.ZodMiniString<string> => z.string().check(z.minLength(1), z.describe(meaning));
const textsByName = z.record(z.string(), z.string());

const ofEveryCall = {
  status: z.optional(
    z.int().check(z.describe("Its exit status; 0 by default. Any other tool than the shell fails with 1.")),
  ),
  expect: z.optional(text("A pattern that its output must match. Named groups become values.")),
  refused: z.optional(text("A hook or a rule must refuse it, with a reason that matches this pattern.")),
  after: z.optional(text("The name of a turn, of any agent, that must have ended before this is asked for.")),
  with: z.optional(textsByName.check(z.describe("Values to set first."))),
};

const callSchema = z.union([
  z.strictObject({
    run: text("A shell command for the agent's own tool. Each {{value}} is filled in as one quoted word."),
    ...ofEveryCall,
  }),
  z.strictObject({
    tool: text("The name of any tool of the agent."),
    input: z.optional(
      z
        .union([z.record(z.string(), z.unknown()), z.string()])
        .check(z.describe("Each {{value}} is filled in as it is.")),
    ),
    ...ofEveryCall,
  }),
]);

const routineCallSchema = z.strictObject({
  routine: text("The name of a routine, whose calls are made here."),
  with: ofEveryCall.with,
});

const CALL =
  'a call with "run", or with "tool" and "input", and perhaps status, expect, refused, after and with; or with "routine", and perhaps with';

const turnSchema = z.strictObject({
  name: z.optional(text("For after, and for messages.")),
  when: text("A pattern of the message that starts the turn. Named groups become values."),
  repeat: z.optional(z.boolean().check(z.describe("It may be played any number of times."))),
  calls: z.optional(z.array(z.union([callSchema, routineCallSchema], CALL))),
  reply: z.optional(text("What the model says at the end.")),
});

/** `traces/rehearsals/<name>.json`: what the scripted model answers. */
export const rehearsalSchema = z.strictObject({
  $schema: z.optional(z.string()),
  include: z.optional(z.array(text("A file like this one, whose turns come after these."))),
  standIns: z.optional(textsByName.check(z.describe("Programs for PATH: a name, and a file relative to this one."))),
  env: z.optional(textsByName.check(z.describe("Variables for the agent, such as shorter poll intervals."))),
  routines: z.optional(z.record(z.string(), z.array(callSchema)).check(z.describe("Lists of calls that turns share."))),
  turns: z.array(turnSchema),
});

export type Call = z.infer<typeof callSchema>;
type WrittenTurn = z.infer<typeof turnSchema>;
export type Turn = Omit<WrittenTurn, "calls"> & { calls?: Call[] };

export interface Script {
  /** Absolute paths, by name. */
  standIns: Record<string, string>;
  env: Record<string, string>;
  turns: Turn[];
}

const GIVEN_VALUES = ["home", "root", "project", "projectOrigin", "remoteOrigin", "unique", "work", "folder", "braces"];

/** The feature's script, if it has one. */
export function findScript({ tracesDir, configDir }: Suite, feature: Feature): Script | undefined {
  const file = scriptFileOf(tracesDir, feature);
  return existsSync(file) ? readScript(file, configDir) : undefined;
}

export function scriptFileOf(tracesDir: string, { kind, file, name }: Feature): string {
  return join(tracesDir, "rehearsals", kind === "trace" ? basename(file) : `${name}.json`);
}

/** The scripts in which the model breaks a row's promise, by the row. */
export function breakingScripts(tracesDir: string, feature: Feature): Map<string, string> {
  const own = scriptFileOf(tracesDir, feature);
  const [dir, prefix] = [dirname(own), `${basename(own, ".json")}.breaks-`];
  const names = existsSync(dir)
    ? readdirSync(dir).filter((name) => name.startsWith(prefix) && name.endsWith(".json"))
    : [];
  return new Map(names.sort().map((name) => [name.slice(prefix.length, -".json".length), join(dir, name)]));
}

/** A tool's input with each of its texts changed. */
export function mapTexts(value: unknown, change: (text: string) => string): unknown {
  return JSON.parse(JSON.stringify(value ?? {}), (_, inner) => (typeof inner === "string" ? change(inner) : inner));
}

function textsIn(value: unknown): string[] {
  const texts: string[] = [];
  mapTexts(value, (inner) => String(texts.push(inner)));
  return texts;
}

/** Messages name files from `base`. */
export function readScript(file: string, base: string): Script {
  const script: Script = { standIns: {}, env: {}, turns: [] };
  const written: WrittenTurn[] = [];
  const routines = new Map<string, Call[]>();
  const files = new Set([file]);
  for (const path of files) {
    const shown = relative(base, path);
    const part = validate(rehearsalSchema, parseJson(readText(path), shown), shown);
    for (const name of part.include ?? []) files.add(resolve(dirname(path), name));
    for (const [name, program] of Object.entries(part.standIns ?? {}))
      script.standIns[name] ??= resolve(dirname(path), program);
    script.env = { ...part.env, ...script.env };
    for (const [name, calls] of Object.entries(part.routines ?? {})) routines.set(name, routines.get(name) ?? calls);
    written.push(...part.turns);
  }
  const spellOut = (call: Call | z.infer<typeof routineCallSchema>): Call[] => {
    if (!("routine" in call)) return [call];
    const calls = routines.get(call.routine);
    if (!calls) throw new Refusal(`${relative(base, file)}: ${unknownName("routine", call.routine, routines.keys())}`);
    return calls.map((inner) => ({ ...inner, with: { ...call.with, ...inner.with } }));
  };
  script.turns = written.map((turn) => ({ ...turn, calls: turn.calls?.flatMap(spellOut) }));
  refuseFaults(relative(base, file), meaningFaults(script));
  return script;
}

function meaningFaults({ turns, standIns }: Script): string[] {
  const calls = turns.flatMap((turn) => turn.calls ?? []);
  const patterns = [
    ...turns.map(({ when }) => when),
    ...calls.flatMap(({ expect, refused }) => [expect ?? [], refused ?? []].flat()),
  ];
  const captured = patterns.flatMap((pattern) => [...pattern.matchAll(/\(\?<(\w+)>/g)].map(([, name = ""]) => name));
  const values = [...new Set([...GIVEN_VALUES, ...captured, ...calls.flatMap((call) => Object.keys(call.with ?? {}))])];
  const texts = [
    ...patterns,
    ...calls.flatMap((call) => ("run" in call ? call.run : textsIn(call.input))),
    ...turns.flatMap(({ reply }) => reply ?? []),
  ];
  const used = new Set(texts.flatMap((written) => [...written.matchAll(PLACEHOLDER)].map(([, name = ""]) => name)));
  const names = turns.flatMap(({ name }) => name ?? []);
  return [
    ...patterns.flatMap(patternFault),
    ...[...used].filter((name) => !values.includes(name)).map((name) => unknownName("value", name, values)),
    ...calls.flatMap(({ after }) => (after && !names.includes(after) ? unknownName("turn", after, names) : [])),
    ...Object.entries(standIns).flatMap(([name, path]) =>
      existsSync(path) && !name.includes("/") ? [] : `the stand-in ${name} needs a plain name and a file, not ${path}`,
    ),
  ];
}

function patternFault(pattern: string): string[] {
  try {
    new RegExp(pattern.replace(PLACEHOLDER, "x"));
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}
