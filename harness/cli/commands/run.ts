import { InvalidArgumentError } from "commander";
import { Refusal } from "../../model/refusal.ts";
import type { Feature, Suite } from "../../model/suite.ts";
import { run } from "../../run/run.ts";
import { DEFAULT_JOBS } from "../../run/schedule.ts";
import { failedLastTime, longestFirst } from "../../run/select.ts";
import { earlierOutputs, type ShardName, takeShard } from "../../run/shard.ts";
import { selectFeatures } from "../../suite/features.ts";
import { defineCommand, wholeNumber } from "../command.ts";
import { DELIVERY_EXITS, type DeliveryOptions, declareDelivery, prepareDelivery } from "../delivery.ts";
import { requireWorthDriving } from "../examine.ts";
import { readGates } from "../gate-options.ts";
import { catchInterrupts } from "../interrupt.ts";
import { locateSuite } from "../locate.ts";
import { type DriveOptions, declareDriving, sessionOptions } from "../run-options.ts";

interface Options extends DriveOptions, DeliveryOptions {
  failFast?: boolean;
  keep?: boolean;
  failed?: boolean;
  changed?: string | true;
  repeat?: number;
  shard?: ShardName;
}

export default defineCommand<Options>({
  about: `Calls the doctor, runs each check in a throwaway home, keeps the evidence and scores it against the ledger.
Sessions skip unless VERIFY_REAL_SESSION=1 is set or --rehearse is given. A skip proves nothing.`,
  exits: { ...DELIVERY_EXITS, "130, 143": "interrupted by INT or TERM" },
  declare: (command) =>
    declareDelivery(
      declareDriving(command.argument("[feature...]", "the features to run (default: all)"))
        .option("--fail-fast", "start no feature after one has failed")
        .option("--keep", "leave the homes, and print where they are")
        .option("--failed", "run only what failed last time")
        .option("--changed [ref]", "run only what a change since REF can affect")
        .option("--repeat <n>", "run each feature N times; one that passes only sometimes is flaky", wholeNumber(1))
        .option("--shard <i/n>", "run the Ith of N shares, balanced by the times in --baseline; see merge", shardName),
    ),

  async act(names, options) {
    const suite = await locateSuite(options);
    const named = selectFeatures(suite, names);
    if (options.shard && options.failed)
      throw new Refusal("--failed differs from one machine to the next, so it cannot be sharded; name the features");
    const delivery = prepareDelivery(suite, options);
    const gates = await readGates(options);
    const examination = await requireWorthDriving(suite);
    if (named.length === 0)
      throw new Refusal(
        `there is no feature to run; write one in ${suite.featuresDir}, and its check in ${suite.checksDir}`,
      );
    const selected = await narrow(suite, named, options);
    const share = options.shard && takeShard(selected.features, options.shard, gates.baselineRun);
    const features = share?.features ?? selected.features;
    const jobs = options.jobs ?? DEFAULT_JOBS;

    const finished = await run({
      ...options,
      suite,
      examination,
      features: jobs > 1 && features.length > jobs ? longestFirst(suite, features) : features,
      timeoutSec: options.timeout,
      keepHomes: options.keep,
      shard: share?.shard,
      gates: share ? { ...gates, baseline: share.baseline } : gates,
      sessions: sessionOptions(options),
      notes: share ? [...selected.notes, share.note] : selected.notes,
      outputs: [...new Set([...delivery.outputs, ...(share ? [...delivery.inputs, ...earlierOutputs(suite)] : [])])],
      signal: catchInterrupts(),
      view: await delivery.openView(features.length),
    });
    return delivery.deliver(finished);
  },
});

async function narrow(
  suite: Suite,
  named: Feature[],
  { failed, changed }: Options,
): Promise<{ features: Feature[]; notes: string[] }> {
  const features = failed ? failedLastTime(suite, named) : named;
  if (changed === undefined) return { features, notes: [] };
  const { affectedByChange } = await import("../../run/changed.ts");
  return affectedByChange(suite, features, changed === true ? undefined : changed);
}

function shardName(written: string): ShardName {
  const [index = 0, of = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(written)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > of) throw new InvalidArgumentError("Give I/N with I from 1 to N, such as 2/3.");
  return { index, of };
}
