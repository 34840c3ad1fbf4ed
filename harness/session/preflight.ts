// Looks at all that a session needs, in a home of its own and with the session's own environment, and starts no agent.
import { relative } from "node:path";
import { makeRedactor } from "../evidence/redact.ts";
import type { Finding } from "../model/finding.ts";
import { messageOf } from "../model/refusal.ts";
import { laneFor, openLane } from "../sandbox/lane.ts";
import { makeSandbox } from "../sandbox/sandbox.ts";
import { describe } from "./description.ts";
import { freshStepFault } from "./faults.ts";
import type { SessionOrder } from "./order.ts";
import { type SessionSetup, setUpSession } from "./set-up.ts";

export type Trial = Omit<SessionOrder, "sandbox" | "redactor" | "emit" | "announce">;

export async function preflight(trial: Trial, file: string): Promise<Finding[]> {
  const { prepared } = trial;
  const sandbox = makeSandbox(prepared, laneFor(openLane(prepared), trial.sessions.mode === "real"));
  const request = {
    ...trial,
    sandbox,
    redactor: makeRedactor(prepared.suite.config.env.pass),
    emit() {},
    announce() {},
  };
  const undo: (() => unknown)[] = [];
  try {
    const findings = await look(request, await setUpSession(request, undo), relative(prepared.suite.configDir, file));
    return findings.map(({ level, text }) => ({ level, text: request.redactor.text(text) }));
  } catch (error) {
    return [{ level: "not ok", text: request.redactor.text(messageOf(error)) }];
  } finally {
    for (const step of undo.reverse()) await step();
    sandbox.remove();
  }
}

async function look(request: SessionOrder, setup: SessionSetup, file: string): Promise<Finding[]> {
  const { plan, profile, script } = request;
  const { agent, model, endpoint, terminal } = await describe(request, setup);
  const isKnown = setup.agent.journal !== undefined;
  const findings: Finding[] = [
    agent.version === "unknown" && isKnown
      ? { level: "not ok", text: `${agent.program} does not answer --version, so it will not start; install it anew` }
      : {
          level: "ok",
          text: `the agent is ${agent.name} ${agent.version}, with the model ${model}, endpoint ${endpoint}`,
        },
    { level: "ok", text: `the terminal ${terminal} starts` },
  ];
  if (isKnown && !script)
    findings.push({ level: "ok", text: "there is a login; whether it is still accepted was not tried" });
  if (plan) {
    const fault = await freshStepFault(plan, setup.view);
    findings.push(
      fault
        ? { level: "not ok", text: `${file}: ${fault}` }
        : { level: "ok", text: "its first step does not hold on a fresh home" },
    );
  }
  return [...findings, ...((await profile.preflight?.(setup.view)) ?? [])];
}
