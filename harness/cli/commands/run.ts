import { InvalidArgumentError } from "commander";
import { Present } from "../../history/present.ts";
import { earlierOutputs, leftOutLines, readStanding } from "../../history/read-standing.ts";
import { Refusal } from "../../model/refusal.ts";
import type { Feature } from "../../model/suite.ts";
import { run } from "../../run/run.ts";
import { stillFailed } from "../../run/select.ts";
import { type ShardName, takeShard } from "../../run/shard.ts";
import { selectFeatures } from "../../suite/features.ts";
import { defineCommand, wholeNumber } from "../command.ts";
import { DELIVERY_EXITS, type DeliveryOptions, declareDelivery, prepareDelivery } from "../delivery.ts";
import { requireWorthDriving } from "../examine.ts";
import { readGates } from "../gate-options.ts";
import { catchInterrupts } from "../interrupt.ts";
import { locateSuite, passedOverNotes } from "../locate.ts";
import { complain } from "../output.ts";
import { type DriveOptions, declareDriving, sessionOptions } from "../run-options.ts";

interface Options extends DriveOptions, DeliveryOptions {
  failFast?: boolean;
  keep?: boolean;
  verbose?: boolean;
  coverage?: boolean;
  failed?: boolean;
  changed?: string | true;
  reuse?: boolean;
  watch?: boolean;
  update?: boolean;
  saveRehearsal?: boolean;
  repeat?: number;
  shard?: ShardName;
}

export default defineCommand<Options>({
  about: `Calls the doctor, runs each check in a throwaway home, keeps the evidence and scores it against the ledger.
Sessions skip unless VERIFY_REAL_SESSION=1 is set or --rehearse is given. A skip proves nothing.
With --reuse, a pass or a known defect whose inputs are unchanged is taken over: from this checkout's runs, or from --baseline.`,
  exits: { ...DELIVERY_EXITS, "130, 143": "interrupted by INT or TERM" },
  declare: (command) =>
    declareDelivery(
      declareDriving(command.argument("[feature...]", "the features to run (default: all)"))
        .option("--fail-fast", "start no feature after one has failed")
        .option("--keep", "leave the homes, and print a command that opens a shell in each")
        .option("--verbose", "show each check's commands and their output as they come")
        .option("--coverage", "count which commands of the product's bash run; such a run is never recorded or reused")
        .option("--failed", "run only what stands as failed")
        .option("--changed [ref]", "run only what a change since REF can affect")
        .option("--reuse", "run only what has no current result, and take the rest over with its evidence")
        .option("--watch", "run with --reuse, and again at each change")
        .option("--update", "rewrite snapshots and the output in Markdown checks; such a run proves nothing")
        .option("--save-rehearsal", "write a rehearsal script from each session that passes")
        .option("--repeat <n>", "run each feature N times; one that passes only sometimes is flaky", wholeNumber(1))
        .option("--shard <i/n>", "run the Ith of N shares, balanced by the times in --baseline; see merge", shardName),
    ),

  async act(names, options) {
    const suite = await locateSuite(options);
    const named = selectFeatures(suite, names);
    if (options.update) return (await import("../update.ts")).runUpdate(suite, named, options);
    if (options.shard && options.failed)
      throw new Refusal("--failed differs from one machine to the next, so it cannot be sharded; name the features");
    if (options.coverage && (options.reuse || options.watch))
      throw new Refusal(
        `--coverage cannot count what ${options.watch ? "--watch" : "--reuse"} takes over; leave one of them out`,
      );
    const delivery = prepareDelivery(suite, options);
    if (options.watch) return (await import("../watch.ts")).watch(suite, options, delivery.outputs);
    const gates = await readGates(options);
    const examination = await requireWorthDriving(suite);
    if (named.length === 0)
      throw new Refusal(
        `there is no feature to run; write one in ${suite.featuresDir}, and its check in ${suite.checksDir}`,
      );
    const earlier = [
      ...(options.shard || options.reuse ? delivery.inputs : []),
      ...(options.shard ? earlierOutputs(suite) : []),
    ];
    const outputs = [...new Set([...delivery.outputs, ...earlier])];
    const selected = await narrow(
      new Present(suite, examination.tree, examination.ledger.rows),
      named,
      options,
      outputs,
    );
    const share = options.shard && takeShard(selected.features, options.shard, gates.baselineRun?.result);
    const features = share?.features ?? selected.features;
    // A baseline holds every row, so for that gate the features that were not named count too.
    const chosen = new Set(features);
    const bystanders = (share ? [] : gates.baselineRun ? suite.features : named).filter(
      (feature) => !chosen.has(feature),
    );

    const finished = await run({
      ...options,
      suite,
      examination,
      features,
      reuse: options.reuse ? { baseline: gates.baselineRun, bystanders } : undefined,
      timeoutSec: options.timeout,
      keepHomes: options.keep,
      shard: share?.shard,
      gates: share ? { ...gates, baseline: share.baseline } : gates,
      sessions: { ...sessionOptions(options), savesScript: options.saveRehearsal },
      notes: [...passedOverNotes(suite, options), ...selected.notes, ...(share ? [share.note] : [])],
      outputs,
      signal: catchInterrupts(),
      view: await delivery.openView(features.length),
    });
    // On standard error, since the last lines of standard output are the verdict's.
    if (options.saveRehearsal)
      (await import("../save-rehearsals.ts")).saveRehearsals(suite, finished).forEach(complain);
    return delivery.deliver(finished);
  },
});

async function narrow(
  present: Present,
  named: Feature[],
  { failed, changed, reuse }: Options,
  outputs: readonly string[],
): Promise<{ features: Feature[]; notes: string[] }> {
  if (!failed && changed === undefined) return { features: named, notes: [] };
  const standing = readStanding(present, { outputs });
  const warnings = leftOutLines(standing).map((line) => `warn - ${line}`);
  const features = failed ? stillFailed(standing, named) : named;
  if (changed === undefined) return { features, notes: warnings };
  const { affectedByChange } = await import("../../run/changed.ts");
  const affected = await affectedByChange(present, standing, features, changed === true ? undefined : changed);
  // With --reuse an affected feature may still be taken over, and the run says which do run.
  return { features: affected.features, notes: reuse ? warnings : [...warnings, ...affected.notes] };
}

function shardName(written: string): ShardName {
  const [index = 0, of = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(written)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > of) throw new InvalidArgumentError("Give I/N with I from 1 to N, such as 2/3.");
  return { index, of };
}
