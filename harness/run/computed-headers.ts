import type { FromWorker, ToWorker } from "../model/check.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { openLane } from "../sandbox/lane.ts";
import { prepareCheckout } from "../sandbox/prepare.ts";
import { after, deferred } from "../sandbox/process.ts";
import { makeSandbox } from "../sandbox/sandbox.ts";
import { withTempRoot } from "../sandbox/temp-root.ts";
import { WorkerPool } from "./worker-pool.ts";

const LOAD_TIMEOUT_SEC = 30;

/** Asks each check whose options are not literals what they are, by loading it in a sandbox. Its body does not run. */
export function completeHeaders(suite: Suite, features: readonly Feature[]): Promise<void> {
  return withTempRoot(async (temp) => {
    const prepared = prepareCheckout(suite, temp);
    const lane = openLane(prepared);
    const workers = new WorkerPool(temp);
    try {
      for (const feature of features) {
        const { paths } = makeSandbox(prepared, lane);
        const worker = workers.take({ fresh: false, lane });
        const answer = deferred<FromWorker | undefined>();
        const timer = after(LOAD_TIMEOUT_SEC, () => answer.resolve(undefined));
        worker.listener = { message: answer.resolve, output: () => {}, exit: () => answer.resolve(undefined) };
        const order: ToWorker = { type: "describe", file: feature.file, paths };
        worker.process.child?.send(order, () => {});
        const message = await answer.promise;
        clearTimeout(timer);
        const options = message?.type === "options" ? message.options : undefined;
        // Without its options, nothing is known of what it uses.
        Object.assign(feature, options ?? { reuse: false }, { isComputed: false });
        await (options ? workers.giveBack(worker) : workers.discard(worker));
      }
    } finally {
      await workers.close();
    }
  });
}
