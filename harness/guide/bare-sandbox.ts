import { join } from "node:path";
import type { Suite } from "../model/suite.ts";
import { prepareCheckout } from "../sandbox/prepare.ts";
import { makeSandbox, type Sandbox } from "../sandbox/sandbox.ts";
import type { TempRoot } from "../sandbox/temp-root.ts";
import { withDefaults } from "../suite/config.ts";
import { pathsIn } from "../suite/load.ts";

/** A check's throwaway home, less the stand-ins: what a stand-in answers is no fact. It needs no suite. */
export function bareSandbox(checkout: string, suite: Suite | undefined, temp: TempRoot): Sandbox {
  const nowhere = join(temp.dir, "no-suite");
  const bare: Suite = {
    ...pathsIn(nowhere),
    configDir: nowhere,
    featuresDir: nowhere,
    checksDir: nowhere,
    tracesDir: nowhere,
    checkout,
    features: [],
    described: [],
    faults: [],
    checkKinds: [],
    keepsReceipts: false,
    config: suite?.config ?? withDefaults({}),
    profile: { name: "none", tools: suite?.profile.tools },
  };
  return makeSandbox(prepareCheckout(bare, temp));
}
