import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { RunFolder } from "../evidence/folder.ts";
import { redactFreeText } from "../evidence/redact-result.ts";
import { listEntries } from "../evidence/seal.ts";
import { SURVEY_FILE } from "../evidence/survey.ts";
import { beginRun } from "../history/summary.ts";
import { describeHoles, readSoundLedger } from "../ledger/ledger.ts";
import { joinCoverage } from "../model/coverage.ts";
import { Refusal } from "../model/refusal.ts";
import type { RunResult } from "../model/result.ts";
import { someOf } from "../model/words.ts";
import { score } from "../proof/score.ts";
import { featureLines } from "../report/plain.ts";
import { changedSince, readCheckout } from "../suite/code.ts";
import { type FinishedRun, finishRun, type Judging, PAGE_FILE } from "./finish.ts";
import { label, type Shard } from "./shard-set.ts";

export interface MergeRequest extends Judging {
  shards: readonly [Shard, ...Shard[]];
  /** The runs that are read from the checkout, and the reports that will be written into it, relative to it. */
  inputs: string[];
  outputs: string[];
}

/** No feature's name starts with an underscore. */
const SHARDS_FOLDER = "_shards";
/** Any shard's copy of these stands for the whole run. */
const OF_THE_WHOLE = ["doctor.txt", "code.txt", SURVEY_FILE];

/** Makes the shards one run of this checkout, scored against its ledger. */
export async function merge(request: MergeRequest): Promise<FinishedRun> {
  const { suite, shards, view } = request;
  const first = shards[0].result;
  const all = <T>(pick: (result: RunResult) => T | T[]): T[] => [...new Set(shards.flatMap((s) => pick(s.result)))];
  const ledger = readSoundLedger(suite);
  const holes = suite.config.holes === "refuse" ? describeHoles(ledger.holes) : [];
  if (holes.length > 0)
    throw new Refusal(`the ledger has holes, so no fraction would be whole: ${someOf(holes)}; see \`verify check\``);

  const here = await readCheckout(suite);
  // A committed baseline was part of the code that the shards drove.
  const downloaded = request.inputs.filter(
    (input) => !here.repository || here.uncommitted.some((path) => `${path}/`.startsWith(`${input}/`)),
  );
  const outputs = [...new Set([...all((result) => result.outputs), ...downloaded, ...request.outputs])];
  const changed = await changedSince(suite, { ...first, outputs, changedByRun: [] });
  const isSameCommit = here.commit !== undefined && here.commit === first.checkout.commit;
  if (changed === "the suite" || (changed && !isSameCommit))
    throw new Refusal(
      `${label(shards[0])} drove different code: ${changed} here is not the same; merge in a checkout of ${first.checkout.commit ?? "that code"}`,
    );

  const features = all((result) => result.features).sort((a, b) => (a.name < b.name ? -1 : 1));
  const scored = await score(suite, ledger, features, request);
  const evidence = beginRun(suite, first.checkout.commit, new Date());
  const verdict = redactFreeText(evidence.redactor, scored);
  for (const shard of shards) copyEvidence(shard, evidence);
  const note = `# merged from ${shards.length} shard(s), whose own logs are in ${SHARDS_FOLDER}/`;
  view.line(note);
  for (const feature of features) view.finished(feature);

  const notRun = all((result) => result.notRun).sort();
  // A known defect at which a shard stopped cannot be excused: what came after it never ran.
  const judging = { ...request, allowBroken: request.allowBroken && notRun.length === 0 };
  return finishRun(evidence, [note, ...features.map((feature) => featureLines(feature).join("\n"))], judging, {
    format: 1,
    command: "merge",
    state: "finished",
    startedAt: all((result) => result.startedAt).sort()[0] ?? first.startedAt,
    ms: Math.max(...all((result) => result.ms)),
    platform: all((result) => result.platform).join("; "),
    machines: Object.assign({}, ...shards.map(({ result }) => result.machines)),
    checkout: { ...first.checkout, root: suite.checkout },
    suite: { ...first.suite, root: suite.configDir },
    features,
    notRun,
    changedByRun: all((result) => result.changedByRun),
    coverage: first.coverage && joinCoverage(shards.flatMap(({ result }) => result.coverage ?? [])),
    outputs,
    warnings: [
      ...all((result) => result.warnings),
      ...(changed ? ["this checkout has other files than the shards had, so this is the verdict on their code"] : []),
    ],
    verdict,
  });
}

function copyEvidence({ dir, index }: Shard, evidence: RunFolder): void {
  for (const path of listEntries(dir).keys()) {
    if (path === PAGE_FILE) continue;
    const content = readFileSync(join(dir, path));
    evidence.writeRedacted(path.includes("/") ? path : `${SHARDS_FOLDER}/${index}/${path}`, content);
    if (OF_THE_WHOLE.includes(path)) evidence.writeRedacted(path, content);
  }
}
