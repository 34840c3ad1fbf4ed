import { join } from "node:path";
import type { Suite } from "../model/suite.ts";
import type { Scratch } from "../sandbox/scratch.ts";
import { makeSandbox, makeStage, type Sandbox } from "../sandbox/stage.ts";
import { withDefaults } from "../suite/config.ts";

/** A check's throwaway home, less the stand-ins: what a stand-in answers is no fact. It needs no suite. */
export function bareSandbox(checkout: string, suite: Suite | undefined, scratch: Scratch): Sandbox {
  const nowhere = join(scratch.dir, "no-suite");
  const bare: Suite = {
    ...{ configDir: nowhere, dir: nowhere, ledgerFile: nowhere, lockFile: nowhere },
    ...{ featuresDir: nowhere, checksDir: nowhere, tracesDir: nowhere, standInsDir: nowhere },
    ...{ checkout, features: [], described: [], faults: [] },
    config: suite?.config ?? withDefaults({}),
    profile: { name: "none", tools: suite?.profile.tools },
  };
  return makeSandbox(makeStage(bare, scratch));
}
