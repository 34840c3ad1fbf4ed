import { merge } from "../../run/merge.ts";
import { type NamedRun, wholeSet } from "../../run/shard-set.ts";
import { defineCommand } from "../command.ts";
import { DELIVERY_EXITS, type DeliveryOptions, declareDelivery, prepareDelivery } from "../delivery.ts";
import { readGates } from "../gate-options.ts";
import { locateSuite } from "../locate.ts";
import { openNamedRun } from "../named-run.ts";

export default defineCommand<DeliveryOptions>({
  about: `Joins the shards of one run, from any machines, into a run of this checkout, and scores it against the ledger.
It refuses a missing, doubled or interrupted shard, shards of different code or selections, and a broken seal.`,
  exits: DELIVERY_EXITS,
  declare: (command) => declareDelivery(command.argument("<run...>", "each shard: its run folder or its archive")),
  async act(names, options) {
    // Each archive is cleared away on exit by a listener of its own.
    process.setMaxListeners(0);
    const runs: NamedRun[] = [];
    for (const named of names) runs.push(await openNamedRun(named));
    const shards = wholeSet(runs);
    const suite = await locateSuite(options);
    const { inputs, outputs, openView, deliver } = prepareDelivery(suite, options, names);
    const gates = await readGates(options);
    const view = await openView(shards[0].selection.length);
    return deliver(await merge({ ...options, suite, shards, inputs, outputs, gates, view }));
  },
});
