import { relative } from "node:path";
import type { Ending } from "../model/check.ts";
import { Refusal } from "../model/refusal.ts";
import type { Skip } from "../model/result.ts";
import type { SessionProfile } from "../model/session.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { PreparedCheckout } from "../sandbox/prepare.ts";
import { agentNameOf, findAgent } from "../session/agents/choose.ts";
import { AGENTS } from "../session/agents/table.ts";
import { freshHomeFaults, readPlan } from "../session/faults.ts";
import { scratchRemotes } from "../session/lease.ts";
import { byMessage, placeholdersIn, type Rules, rulesOf, type Step } from "../session/plan.ts";
import { findScript, scriptFileOf } from "../session/rehearsal/script.ts";
import { CheckRequests } from "../session/requests.ts";
import { type Director, holdSession, type SessionOutcome } from "../session/session.ts";
import { findRealProgram } from "../session/toolchain.ts";
import { DEFAULT_PROJECT } from "../suite/trace.ts";
import type { Job, SessionOptions } from "./job.ts";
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
  else if (options.maxTokens !== undefined && typeof suite.config.agent !== "string")
    throw new Refusal("--max-tokens cannot be kept: only the tokens of claude and codex can be counted. Leave it out");
  const faults = await freshHomeFaults(prepared, sessions);
  if (faults.length > 0) throw new Refusal(faults.join("\n"));
}

export async function runSessionCheck(job: Job): Promise<SessionOutcome> {
  const { mode, maxTokens } = job.sessions;
  const { prepared, feature } = job;
  const { suite } = prepared;
  const rules = await rulesOf(suite);
  const plan = feature.kind === "trace" ? readPlan(suite, feature, rules) : undefined;
  const placeholders = plan ? placeholdersIn(plan.steps) : ["projectOrigin"];
  const script = mode === "rehearse" ? findScript(suite, feature) : undefined;

  const scriptFile = relative(suite.configDir, scriptFileOf(suite.tracesDir, feature));
  const lacksRemote = !script && placeholders.includes("remoteOrigin") && scratchRemotes().length === 0;
  const skip: Skip | undefined =
    mode === "rehearse" && !script
      ? { cause: "check", reason: `it has no rehearsal; write ${scriptFile}` }
      : lacksRemote
        ? { cause: "check", reason: "{{remoteOrigin}} needs a scratch repository in VERIFY_REMOTE_ORIGIN" }
        : machineSkip(suite, rules.profile);
  if (skip) return { ending: { kind: "skipped", skip } };

  const over = new AbortController();
  const request = {
    ...job,
    script,
    maxTokens,
    placeholders,
    profile: rules.profile,
    feature: feature.name,
    // A trace has budgets in place of the config's timeout, but one given on the command line holds.
    timeoutSec: plan && job.givenTimeoutSec,
    project: plan?.project ?? DEFAULT_PROJECT,
    signal: AbortSignal.any([job.signal, over.signal]),
  };
  return holdSession(request, plan ? traceDirector(plan.steps) : checkDirector(job, rules, over));
}

function machineSkip(suite: Suite, { bypassPermissions }: SessionProfile): Skip | undefined {
  const { terminal, agent } = suite.config;
  const lacking = [
    ...(findAgent(suite, suite.checkout) ? [] : [agentNameOf(suite)]),
    ...(findRealProgram(suite, terminal) ? [] : [terminal]),
  ];
  if (lacking.length > 0) return { cause: "tool", reason: `needs ${lacking.join(", ")}` };
  if (!bypassPermissions || typeof agent !== "string" || !AGENTS[agent].refusesBypassToRoot || process.getuid?.() !== 0)
    return undefined;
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
