import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { hasOriginalLayout } from "../firstmate/original.ts";
import { isFirstmate } from "../firstmate/profile.ts";
import { findRepository } from "../git/repository.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { CONFIG_FILE } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import type { Where } from "./command.ts";
import { locateSuite, namedCheckout, nearestAbove } from "./locate.ts";

/** For commands that are of use before there is a suite. A suite that is there and broken is still refused. */
export async function locateProject(where: Where): Promise<{ checkout: string; suite?: Suite }> {
  const named = namedCheckout(where);
  const start = named ?? realpathSync(".");
  const hasSuite = (dir: string): boolean =>
    (dir !== PACKAGE_ROOT && existsSync(join(dir, CONFIG_FILE))) || hasOriginalLayout(dir) || isFirstmate(dir);
  if (where.suite === undefined && !nearestAbove(start, hasSuite))
    return { checkout: named ?? (await findRepository(start))?.top ?? start };
  const suite = await locateSuite(where);
  return { checkout: suite.checkout, suite };
}
