import { relative } from "node:path";
import type { Ending } from "../model/check.ts";
import { knownAgent } from "../model/config.ts";
import type { Finding } from "../model/finding.ts";
import { Refusal } from "../model/refusal.ts";
import type { Skip } from "../model/result.ts";
import type { SessionOptions, SessionProfile } from "../model/session.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import { agentNameOf, findAgent } from "../session/agents/choose.ts";
import { AGENTS } from "../session/agents/table.ts";
import { freshHomeFaults, readPlan } from "../session/faults.ts";
import { scratchRemotes } from "../session/lease.ts";
import { byMessage, placeholdersIn, type Rules, rulesOf, type Step } from "../session/plan.ts";
import { preflight, type Trial } from "../session/preflight.ts";
import { findScript, readScript, scriptFileOf } from "../session/rehearsal/script.ts";
import { CheckRequests } from "../session/requests.ts";
import { type Director, holdSession, type SessionOutcome } from "../session/session.ts";
import { findRealProgram } from "../session/toolchain.ts";
import type { Job } from "./job.ts";
import { runTypeScriptCheck } from "./typescript-check.ts";

/** Refuses, before anything starts, a session that could prove nothing. */
export async function refuseUnfitSessions(
  prepared: PreparedCheckout,
  features: readonly Feature[],
  options: SessionOptions,
): Promise<void> {
  const { suite } = prepared;
  const sessions = features.filter(
    ({ grade, kind }) => grade === "session" && (kind === "trace" || kind === "typescript"),
  );
  if (sessions.length === 0) return;
  if (options.mode === "rehearse") for (const feature of sessions) findScript(suite, feature);
  else if (options.maxTokens !== undefined && !knownAgent(suite.config.agent))
    throw new Refusal("--max-tokens cannot be kept: only the tokens of claude and codex can be counted. Leave it out");
  if (options.savesScript && !knownAgent(suite.config.agent))
    throw new Refusal("--save-rehearsal reads the agent's journal, which only claude and codex keep. Leave it out");
  const faults = await freshHomeFaults(prepared, sessions, options.mode === "real");
  if (faults.length > 0) throw new Refusal(faults.join("\n"));
}

type Asked = Pick<Job, "prepared" | "feature" | "sessions" | "signal">;

/** What a feature's session is to be, or why there can be none on this machine. */
async function planSession({
  prepared,
  feature,
  sessions,
  signal,
}: Asked): Promise<{ trial: Trial; rules: Rules } | { skip: Skip }> {
  const { suite } = prepared;
  const { mode, scriptFile } = sessions;
  const rules = await rulesOf(suite);
  const plan = feature.kind === "trace" ? readPlan(suite, feature, rules) : undefined;
  const placeholders = plan ? placeholdersIn(plan.steps, plan.answers) : ["projectOrigin"];
  const script =
    mode !== "rehearse" ? undefined : scriptFile ? readScript(scriptFile, suite.configDir) : findScript(suite, feature);

  const ownFile = relative(suite.configDir, scriptFileOf(suite.tracesDir, feature));
  const lacksRemote = !script && placeholders.includes("remoteOrigin") && scratchRemotes().length === 0;
  const skip: Skip | undefined =
    mode === "rehearse" && !script
      ? { cause: "check", reason: `it has no rehearsal; write ${ownFile}` }
      : lacksRemote
        ? { cause: "check", reason: "{{remoteOrigin}} needs a scratch repository in VERIFY_REMOTE_ORIGIN" }
        : machineSkip(suite, rules.profile);
  const trial = {
    prepared,
    sessions,
    signal,
    plan,
    script,
    placeholders,
    profile: rules.profile,
    feature: feature.name,
  };
  return skip ? { skip } : { trial, rules };
}

export async function examineSession(asked: Asked): Promise<Finding[]> {
  const planned = await planSession(asked);
  if ("skip" in planned) return [{ level: "not ok", text: `it would skip: ${planned.skip.reason}` }];
  return preflight(planned.trial, asked.feature.file);
}

export async function runSessionCheck(job: Job): Promise<SessionOutcome> {
  const planned = await planSession(job);
  if ("skip" in planned) return { ending: { kind: "skipped", skip: planned.skip } };
  const { trial, rules } = planned;
  const { plan } = trial;

  // A rehearsal finds out all but the profile's part by itself, at no cost. Sabotage has had its control run.
  const isDue = job.sessions.mode === "real" || (rules.profile.preflight && !job.sessions.budgetsSec);
  const findings = isDue ? await preflight(trial, job.feature.file) : [];
  for (const { level, text } of findings) if (level === "warn") job.emit({ type: "warning", text });
  const problems = findings.filter(({ level }) => level === "not ok").map(({ text }) => text);
  if (problems.length > 0) return { ending: { kind: "environment", reason: problems.join("\n") } };

  const over = new AbortController();
  const request = {
    ...job,
    ...trial,
    // A trace has budgets in place of the config's timeout, but one given on the command line holds.
    timeoutSec: plan && job.givenTimeoutSec,
    signal: AbortSignal.any([job.signal, over.signal]),
  };
  return holdSession(request, plan ? traceDirector(plan.steps) : checkDirector(job, rules, over));
}

function machineSkip(suite: Suite, { bypassPermissions }: SessionProfile): Skip | undefined {
  const { terminal } = suite.config;
  const agent = knownAgent(suite.config.agent)?.name;
  const lacking = [
    ...(findAgent(suite, suite.checkout) ? [] : [agentNameOf(suite)]),
    ...(findRealProgram(suite, terminal) ? [] : [terminal]),
  ];
  if (lacking.length > 0) return { cause: "tool", reason: `needs ${lacking.join(", ")}` };
  if (!bypassPermissions || !agent || !AGENTS[agent].refusesBypassToRoot || process.getuid?.() !== 0) return undefined;
  const reason = `this product runs ${agent} with its permission checks off, which ${agent} refuses to root; run it as another user`;
  return { cause: "check", reason };
}

function traceDirector(steps: readonly Step[]): Director {
  return async (player) => {
    for (const group of byMessage(steps)) if (!(await player.play(group))) break;
    return { kind: "completed" };
  };
}

/** `over` ends a step that the check has left running, as at its timeout. */
function checkDirector(job: Job, rules: Rules, over: AbortController): Director {
  return async (player, session): Promise<Ending> => {
    const requests = new CheckRequests(player, session, rules, job.feature.proves);
    let hasClaimed = false;
    const emit: Job["emit"] = (event) => {
      hasClaimed ||= event.type === "claim";
      session.emit(event);
    };
    const ending = await runTypeScriptCheck({ ...job, emit }, (request) => requests.answer(request));
    const cause = requests.ending;
    if (requests.isServing) over.abort();
    await requests.settle();
    if (cause || ending.kind !== "completed") return cause ?? ending;
    if (over.signal.aborted)
      return { kind: "faulted", reason: "it ended during a step of its session; await each one" };
    if (hasClaimed || !requests.hasOnlyTalked) return ending;
    return { kind: "faulted", reason: "it talks to the agent, and claims nothing about what came of it" };
  };
}
