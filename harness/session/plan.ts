import { type AgentName, knownAgent } from "../model/config.ts";
import { once } from "../model/once.ts";
import { messageOf, unknownName } from "../model/refusal.ts";
import type { Predicate, SessionProfile } from "../model/session.ts";
import type { Suite } from "../model/suite.ts";
import { type AgentFile, findAgentFiles } from "../suite/agent-files.ts";
import { DEFAULT_PROJECT, refuseFaults, type Trace, type TraceStep } from "../suite/trace.ts";
import { AGENTS } from "./agents/table.ts";
import { misspeltName } from "./misspelt.ts";
import { catalogOf } from "./predicates/catalog.ts";
import { type Condition, parseConditions } from "./predicates/until.ts";
import type { Answer } from "./questions.ts";
import { type Stage, stageFaults } from "./stage.ts";
import { steeringIn } from "./steering.ts";

export const RELAUNCH = "$relaunch";
export const PLACEHOLDER = /\{\{\s*([^{}]*?)\s*\}\}/g;
const PLACEHOLDERS = ["projectOrigin", "home", "remoteOrigin"];

export interface Step {
  /** From 1. */
  number: number;
  written: TraceStep;
  until: Condition[];
  never: Condition[];
  rows: string[];
}

/** A trace whose messages and conditions were understood. */
export interface Plan extends Stage {
  project: string;
  steps: Step[];
  answers?: Answer[];
}

/** What the steps of one suite are held to. */
export interface Rules {
  profile: SessionProfile;
  catalog: Predicate[];
  /** Undefined for a program that we do not know. */
  agent: AgentName | undefined;
  suite: Suite;
  steering(say: string): string | undefined;
  /** The product's skills, hooks, slash commands and subagents. */
  declared(): readonly AgentFile[];
}

const declaredIn = once(findAgentFiles);

export async function rulesOf(suite: Suite): Promise<Rules> {
  const profile = (await suite.profile.session?.()) ?? {};
  return {
    profile,
    catalog: catalogOf(profile),
    agent: knownAgent(suite.config.agent)?.name,
    suite,
    steering: steeringIn(suite),
    declared: () => declaredIn(suite.checkout),
  };
}

/** Refuses a trace that could not be played, or could pass without showing anything. */
export function planTrace(trace: Trace, file: string, rules: Rules): Plan {
  const faults: string[] = [];
  const steps = trace.steps.map((written, index) => {
    const rows = Object.entries(trace.proves ?? {}).flatMap(([row, step]) => (step === index + 1 ? [row] : []));
    return planStep(written, index + 1, rows, rules, faults);
  });
  const { workspace, setup } = trace;
  const answers = (trace.answers ?? []).flatMap((answer, index) => planAnswer(answer, index + 1, rules, faults));
  faults.push(...stageFaults(rules.suite, trace));
  const plan = { project: trace.project ?? DEFAULT_PROJECT, steps, workspace, setup, answers };
  if (faults.length === 0) faults.push(...steps.flatMap((step) => orderFaults(step, plan)));
  if (faults.length === 0 && steps.every(({ until }) => until.every(({ predicate }) => predicate.role === "startup")))
    faults.push("every step only waits for the agent to start, which shows nothing that it does");
  refuseFaults(file, faults);
  return plan;
}

/** Adds what is wrong with the step by itself to `faults`. */
export function planStep(written: TraceStep, number: number, rows: string[], rules: Rules, faults: string[]): Step {
  const conditionsOf = (key: "until" | "never"): Condition[] => {
    const source = written[key];
    const parsed = source === undefined ? { conditions: [], faults: [] } : parseConditions(source, rules.catalog);
    faults.push(...parsed.faults.map((fault) => `step ${number}: ${key} ${fault}`));
    for (const condition of parsed.conditions) {
      const why = whyNeverKnown(condition, rules);
      if (why) faults.push(`step ${number}: ${key} has ${condition.text}, but ${why}`);
    }
    return parsed.conditions;
  };
  const fault = messageFault(written.say, rules);
  if (fault) faults.push(`step ${number}: say ${fault}`);
  return { number, written, until: conditionsOf("until"), never: conditionsOf("never"), rows };
}

function planAnswer(
  { when, say }: { when: string; say: string },
  number: number,
  rules: Rules,
  faults: string[],
): Answer[] {
  const fault = say === RELAUNCH ? "cannot restart the agent" : messageFault(say, rules);
  if (fault) faults.push(`answer ${number}: say ${fault}`);
  try {
    return [{ when: new RegExp(when, "ims"), say }];
  } catch (error) {
    faults.push(`answer ${number}: when is no pattern: ${messageOf(error)}`);
    return [];
  }
}

function whyNeverKnown(condition: Condition, { agent, declared }: Rules): string | undefined {
  const { predicate } = condition;
  if (predicate.role !== "journal") return undefined;
  return agent
    ? (AGENTS[agent].cannotTell?.[predicate.form.split(/[:[]/, 1)[0] ?? ""] ??
        misspeltName(condition, AGENTS[agent], declared))
    : "only claude and codex keep a journal that verify can read";
}

export function placeholdersIn(steps: readonly Step[], answers: readonly Answer[] = []): string[] {
  const messages = [...steps.map(({ written }) => written), ...answers];
  return messages.flatMap(({ say }) => [...say.matchAll(PLACEHOLDER)].map(([, name = ""]) => name));
}

export function toolsNamedIn(steps: readonly Step[]): string[] {
  const wanted = steps.flatMap(({ until }) => until).filter(({ negated }) => !negated);
  return wanted.flatMap(({ predicate, args: [tool = ""] }) => (predicate.form.startsWith("tool.") ? tool : []));
}

function messageFault(say: string, { agent, steering }: Rules): string | undefined {
  if (say === "" || say === RELAUNCH) return undefined;
  if (say.trim() === "") return 'is blank; write "" for a step that only waits';
  if (say.startsWith("$")) return `starts with $, and the only such command is ${RELAUNCH}`;
  const unknown = [...say.matchAll(PLACEHOLDER)].find(([, name = ""]) => !PLACEHOLDERS.includes(name));
  if (unknown) return `has an ${unknownName("placeholder", unknown[1] ?? "", PLACEHOLDERS)}`;
  const named = steering(say.replace(PLACEHOLDER, "/path"));
  if (named) return `steers the agent by naming ${named}; ask for the outcome, as a user would`;
  if (/[^\P{Cc}\t\n]/u.test(say)) return "holds a control character, which a terminal would take for a key";
  if (!agent) return undefined;
  if (say.startsWith("!")) return `starts with !, which ${agent} runs as a shell command without asking the model`;
  if (say !== say.trim()) return `starts or ends with white space, which ${agent} would drop`;
  return AGENTS[agent].altersTabs && say.includes("\t")
    ? `holds a tab, which ${agent} would turn into spaces`
    : undefined;
}

/** What is wrong with a step, given those before it. */
export function orderFaults(step: Step, { project, steps }: Plan): string[] {
  const earlier = steps.filter(({ number }) => number < step.number);
  const soFar = [...earlier, step];
  const says = soFar.map(({ written }) => written.say).filter((say) => say !== "");
  const faults = [...step.until, ...step.never].flatMap(({ text, predicate, args }) => {
    const lacks = (placeholder: string): boolean => !placeholdersIn(soFar).includes(placeholder);
    if (predicate.role === "restart" && !says.includes(RELAUNCH)) return `${text} needs a ${RELAUNCH} before it`;
    if (predicate.role === "remote" && lacks("remoteOrigin")) return `${text} needs a message with {{remoteOrigin}}`;
    if (predicate.role === "project" && args[0] !== project) return `${text} must name the seeded project, ${project}`;
    if (predicate.role === "project" && lacks("projectOrigin")) return `${text} needs a message with {{projectOrigin}}`;
    return predicate.role === "timing" ? timingFault(text, step, earlier, says) : [];
  });
  const before = earlier.at(-1)?.until.map(({ text }) => text) ?? [];
  if (step.written.say === "" && step.until.every(({ text }) => before.includes(text)))
    faults.push("it only waits, and for nothing that the step before did not");
  return faults.map((fault) => `step ${step.number}: ${fault}`);
}

/** The end of a turn shows nothing by itself: it may only show that what was earned before still holds. */
function timingFault(text: string, step: Step, earlier: readonly Step[], says: readonly string[]): string[] {
  if (says.at(-1) === RELAUNCH || says.filter((say) => say !== RELAUNCH).length < 2)
    return [`${text} needs a message after the first, or the agent's start-up could satisfy it`];
  const companions = step.until.filter(({ predicate }) => predicate.role !== "timing");
  if (companions.every(({ predicate }) => predicate.role === "startup"))
    return [`${text} shows nothing alone; join it to a condition that must still hold then`];
  const earned = earlier.flatMap(({ until }) => until.map((condition) => condition.text));
  return companions
    .filter((companion) => !earned.includes(companion.text))
    .map((companion) => `${companion.text} is joined to ${text}, so an earlier step must have it too`);
}

/** Each message with the waiting steps that follow it. */
export function byMessage(steps: readonly Step[]): Step[][] {
  const groups: Step[][] = [];
  for (const step of steps) {
    if (step.written.say !== "" || groups.length === 0) groups.push([]);
    groups.at(-1)?.push(step);
  }
  return groups;
}
