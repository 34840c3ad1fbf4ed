import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import pLimit from "p-limit";
import { makeRedactor } from "../../evidence/redact.ts";
import { redactTexts } from "../../evidence/redact-result.ts";
import { makePrivateCopy } from "../../git/copy.ts";
import { differences, hashFolder, readTree } from "../../git/tree.ts";
import { knownAgent } from "../../model/config.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import type { Suite } from "../../model/suite.ts";
import { someOf } from "../../model/words.ts";
import { findProgram } from "../../sandbox/needs.ts";
import { type TempRoot, withTempRoot } from "../../sandbox/temp-root.ts";
import type { Script } from "../../session/rehearsal/script.ts";
import { serveScript } from "../../session/rehearsal/server.ts";
import { EnvironmentFault } from "../../session/stops.ts";
import { findRealProgram } from "../../session/toolchain.ts";
import { readText } from "../../suite/text.ts";
import { bareSandbox } from "../bare-sandbox.ts";
import { SHIPPED_PROMPTS } from "../prompts.ts";
import { parseAnswer } from "./answers.ts";
import { askHeadless, type Headless, setUp } from "./headless.ts";
import { type Findings, investigate, type Team, type VerifyMode } from "./stages.ts";
import type { Unit } from "./units.ts";

export interface ReconRequest {
  checkout: string;
  suite?: Suite;
  units: Unit[];
  unitsSource: "file" | "ledger";
  verify: VerifyMode;
  /** With it, the model is scripted. */
  script?: Script;
  jobs: number;
  timeoutSec: number;
  signal: AbortSignal;
  log(line: string): void;
}

/** `recon.json`. */
export interface Recon extends Findings {
  format: 1;
  /** A rehearsal: no model read anything, and no verdict in it is a fact. */
  scripted: boolean;
  started_at: string;
  commit?: string;
  uncommitted: string[];
  agent: string;
  /** A model endpoint other than the agent's own. */
  endpoint?: string;
  units_source: ReconRequest["unitsSource"];
  verify: VerifyMode;
  /** Agents that gave no answer, and files that changed. */
  faults: string[];
}

export function recon(request: ReconRequest): Promise<Recon> {
  const { suite } = request;
  const name = knownAgent(suite?.config.agent ?? "claude")?.name;
  if (!name)
    throw new Refusal('recon can keep only claude and codex read-only; set "agent" in the config to one of them');
  const program = suite ? findRealProgram(suite, name) : findProgram(name);
  if (!program) throw new Refusal(`recon needs ${name}, which is not on PATH`);
  return withTempRoot((temp) => reconIn(temp, request, { name, program }));
}

async function reconIn(
  temp: TempRoot,
  request: ReconRequest,
  agent: Pick<Headless, "name" | "program">,
): Promise<Recon> {
  const { checkout, suite, script, signal, timeoutSec } = request;
  const started_at = new Date().toISOString();
  const before = await readTree(checkout);
  const root = realpathSync(await makePrivateCopy(checkout, join(temp.dir, "code", basename(checkout))));
  const copied = hashFolder(root);
  const { paths } = bareSandbox(root, suite, temp);
  const model = script && (await serveScript(script.turns, { root, home: paths.home }));
  try {
    const headless = { ...agent, paths, scripted: model?.url, timeoutSec, signal };
    const { secrets, endpoint } = setUp(headless);
    const redactor = makeRedactor(suite?.config.env.pass ?? []);
    redactor.addLogin(secrets);
    const faults: string[] = [];
    const log = (line: string): void => request.log(redactor.text(line));
    const findings = await investigate(request.units, request.verify, teamOf(headless, request.jobs, faults, log));

    const changes = {
      "the checkout changed meanwhile": differences(before.files, (await readTree(checkout)).files),
      "an agent changed its copy, so no citation can be trusted": differences(copied, hashFolder(root)),
    };
    for (const [what, paths] of Object.entries(changes)) if (paths.length > 0) faults.push(`${what}: ${someOf(paths)}`);
    if (model?.mismatch()) faults.push(`the rehearsal left its script: ${model.mismatch()}`);
    if (model?.unplayed().length) faults.push(`turns of the script were never played: ${someOf(model.unplayed())}`);
    const result: Recon = {
      format: 1,
      scripted: script !== undefined,
      started_at,
      commit: before.commit,
      uncommitted: before.uncommitted,
      agent: agent.name,
      endpoint: script ? undefined : endpoint,
      units_source: request.unitsSource,
      verify: request.verify,
      faults,
      ...findings,
    };
    return redactTexts(redactor, result, () => false);
  } catch (error) {
    throw error instanceof EnvironmentFault ? new Refusal(error.message) : error;
  } finally {
    model?.close();
  }
}

function teamOf(headless: Headless, jobs: number, faults: string[], log: Team["log"]): Team {
  const limit = pLimit(jobs);
  const text = (name: string): string => readText(join(SHIPPED_PROMPTS, "recon", `${name}.md`)).trim();
  return {
    root: headless.paths.root,
    log,
    ask: (role, name, model, input) =>
      limit(async () => {
        if (headless.signal.aborted) return undefined;
        const title = name === role ? role : `${role} for ${name}`;
        log(`asking the ${title}`);
        const prompt = [`# Recon: ${title}`, text("_rules"), text(role), "## Input", JSON.stringify(input, null, 1)];
        try {
          return parseAnswer(role, await askHeadless(headless, model, prompt.join("\n\n")));
        } catch (error) {
          faults.push(`the ${title} gave no answer: ${messageOf(error)}`);
          return undefined;
        }
      }),
  };
}
