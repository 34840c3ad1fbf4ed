import { redactInPlace } from "../evidence/redact.ts";
import type { Ending } from "../model/check.ts";
import { knownAgent } from "../model/config.ts";
import { messageOf } from "../model/refusal.ts";
import type { HealthItem, SessionRecord } from "../model/session.ts";
import { findAgentFiles } from "../suite/agent-files.ts";
import { AGENT_LOG, agentLog, eventsToKeep } from "./agent-log.ts";
import type { Tokens } from "./agents/agent.ts";
import { AGENTS } from "./agents/table.ts";
import { describe, factSheet } from "./description.ts";
import { awaitHealth, isHealthy, lookAtHealth } from "./health.ts";
import { unusedAmong } from "./instructions-used.ts";
import type { OpenSession } from "./open-session.ts";
import type { SessionOrder } from "./order.ts";
import { catalogOf } from "./predicates/catalog.ts";
import { crashOfHook } from "./predicates/journal.ts";
import { Primary } from "./primary.ts";
import { Questions } from "./questions.ts";
import { Recorder } from "./recorder.ts";
import { SAVED_SCRIPT, savedScript } from "./rehearsal/save.ts";
import { type SessionSetup, setUpSession } from "./set-up.ts";
import { StepPlayer } from "./steps.ts";
import { EnvironmentFault, StepMissed } from "./stops.ts";

export interface SessionOutcome {
  ending: Ending;
  session?: SessionRecord;
  /** The sources of the product's skills, hooks, slash commands and subagents that were seen not to be used. */
  unused?: string[];
}

/** What plays a session: a trace, or a check. */
export type Director = (steps: StepPlayer, session: OpenSession) => Promise<Ending>;

const CLOSING_QUIT_MS = 5000;
const COUNT_TOKENS_MS = 250;

/** Opens a session, has it played, checks the home's health however that went, and closes it. */
export async function holdSession(request: SessionOrder, direct: Director): Promise<SessionOutcome> {
  const undo: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  let setup: SessionSetup | undefined;
  try {
    setup = await setUpSession(request, undo);
    return await play(request, setup, direct, close);
  } catch (error) {
    return { ending: endingOf(error) };
  } finally {
    await close();
    // The agent's config outlives the run when the homes are kept.
    if (setup?.agent.secrets.length) redactInPlace(request.redactor, setup.dir);
  }
}

async function play(
  request: SessionOrder,
  setup: SessionSetup,
  direct: Director,
  close: () => Promise<void>,
): Promise<SessionOutcome> {
  const { profile, plan, emit } = request;
  const { view, terminal, model, agent } = setup;
  const session = openSession(request, setup);
  const { primary, recorder } = session;
  const steps = new StepPlayer(
    session,
    catalogOf(profile),
    new Questions(session, plan?.answers ?? []),
    request.sessions.budgetsSec,
  );
  const description = describe(request, setup);
  request.announce(`# watch ${request.feature} with: ${terminal.watch}`);

  let ending = await direct(steps, session).catch(endingOf);
  let items: HealthItem[] | undefined;
  if (ending.kind === "completed" && primary.isLaunched && steps.records.every(({ ok }) => ok)) {
    try {
      items = await awaitHealth(session, setup.health);
      session.guard();
      await steps.lookAgain();
      if (primary.activity === "gone")
        throw new StepMissed(`${primary.stop} after the last step. Its screen:\n${primary.lastWords}`);
    } catch (error) {
      ending = endingOf(error);
    }
  }
  profile.observe?.(view);
  items ??= await lookAtHealth(setup.health, view);
  if (primary.isLaunched) reportHealth(session, items, ending);
  for (const turn of model?.unplayed() ?? [])
    emit({ type: "note", text: `the script's turn ${turn} was never played` });
  recorder.tick();
  await recorder.snapshot();

  if (!request.signal.aborted) await primary.quit(CLOSING_QUIT_MS).catch(() => {});
  await close();
  profile.close?.(view);
  try {
    recorder.archive();
  } catch (error) {
    emit({ type: "warning", text: `the home's records could not be archived: ${messageOf(error)}` });
  }
  const events = agent.journal?.events();
  if (events) recorder.append(AGENT_LOG, agentLog(events));
  for (const text of agent.journal?.complaints() ?? [])
    emit({ type: "warning", text: `the agent program says: ${text}` });
  const crash = events && crashOfHook(events);
  if (crash && ending.kind === "completed")
    ending = { kind: "faulted", reason: `a hook crashed, and so refused a call:\n${crash}` };
  if (events && request.sessions.savesScript)
    recorder.append(SAVED_SCRIPT, savedScript(events, setup.values, request.script, request.prepared.suite));
  const record: SessionRecord = {
    ...(await description),
    steps: steps.records,
    health: { ok: isHealthy(items), items },
    tokens: tokensOf(setup),
    timeline: recorder.timeline,
    beganAt: recorder.beganAt,
    events: events && eventsToKeep(events),
    workspace: plan?.workspace,
    setup: plan?.setup,
  };
  recorder.append("session.txt", factSheet(record, setup));
  const { config, checkout } = request.prepared.suite;
  const name = knownAgent(config.agent)?.name;
  const showsHooks = name !== undefined && !AGENTS[name].cannotTell?.["hook.ran"];
  const unused =
    events && config.sources.agentFiles && !agent.journal?.doubt()
      ? unusedAmong(findAgentFiles(checkout), events, showsHooks)
      : [];
  // Without a step there was no session, whatever else the check did.
  return { ending, unused, session: steps.records.length > 0 ? record : undefined };
}

function openSession(request: SessionOrder, setup: SessionSetup): OpenSession {
  const { profile, prepared, timeoutSec, signal, emit } = request;
  const { maxTokens } = request.sessions;
  const { view, values, agent, terminal, model, dir } = setup;
  const began = performance.now();
  let countedAt = 0;
  const guard = (): void => {
    if (signal.aborted) throw new EnvironmentFault("interrupted");
    if (timeoutSec && performance.now() - began > timeoutSec * 1000)
      throw new StepMissed(`timed out after ${timeoutSec} s`);
    const mismatch = model?.mismatch();
    if (mismatch) throw new StepMissed(`the rehearsal left its script: ${mismatch}`);
    const fault = agent.journal?.fault();
    if (fault) throw new EnvironmentFault(fault);
    if (maxTokens === undefined || performance.now() - countedAt < COUNT_TOKENS_MS) return;
    countedAt = performance.now();
    const { input = 0, output = 0 } = tokensOf(setup) ?? {};
    if (input + output > maxTokens)
      throw new EnvironmentFault(`stopped at ${input + output} tokens, over --max-tokens ${maxTokens}`);
  };
  const primary = new Primary(
    agent,
    terminal,
    { dir, root: view.work, bash: prepared.bash, isConfined: view.isConfined },
    guard,
  );
  view.primary = () => ({ activity: primary.activity, messages: primary.messages, isFresh: primary.isFresh });
  view.events = () => {
    const [events = [], doubt] = [agent.journal?.events(), agent.journal?.doubt()];
    if (doubt) throw new Error(doubt);
    return events;
  };
  const recorder = new Recorder(
    view,
    terminal,
    profile,
    profile.recordFolders ?? prepared.suite.config.home.dirs,
    request.redactor.text,
  );
  return { view, values, primary, recorder, journal: agent.journal, isScripted: model !== undefined, emit, guard };
}

function tokensOf({ agent, model }: SessionSetup): Tokens | undefined {
  return agent.journal?.tokens() ?? model?.tokens();
}

/** After a fault of the environment a miss is no finding, so it is only noted. */
function reportHealth({ emit, recorder, primary }: OpenSession, items: readonly HealthItem[], ending: Ending): void {
  if (primary.activity !== "resting")
    emit({ type: "note", text: `the health check ran while the primary was ${primary.activity}` });
  for (const { name, state, detail } of items) {
    const text = `health: ${name}`;
    const line = `${text}: ${state}${detail ? `, ${detail}` : ""}`;
    const ok = state === "not applicable" ? undefined : state === "held";
    if (ok === undefined || ending.kind === "environment") emit({ type: "note", text: line });
    else emit({ type: "claim", ok, text, rows: [], detail: ok ? undefined : detail });
    recorder.add({ kind: "health", text: line, ok });
  }
}

export function endingOf(error: unknown): Ending {
  return { kind: error instanceof StepMissed ? "faulted" : "environment", reason: messageOf(error) };
}
