import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { quote } from "shlex";
import { hasOriginalLayout, loadOriginalSuite } from "../firstmate/original.ts";
import { firstmate, isFirstmate } from "../firstmate/profile.ts";
import { PACKAGE_ROOT } from "../model/package.ts";
import { CONFIG_FILE } from "../model/paths.ts";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { CHECK_KINDS } from "../run/kinds/table.ts";
import type { BuiltIn } from "../suite/load.ts";
import { loadSuite } from "../suite/load.ts";
import type { Where } from "./command.ts";
import { deferringInterrupts } from "./interrupt.ts";

export const BUILT_IN: BuiltIn = { profiles: [firstmate], checkKinds: CHECK_KINDS };

const EXAMPLE = `try the example: verify run --suite ${quote(join(PACKAGE_ROOT, "examples/logbook"))}`;

/** Finds the suite and the checkout. After this, nothing depends on the working directory. */
export async function locateSuite(options: Where & { confine?: boolean }): Promise<Suite> {
  const suite = await locateUnasked(options);
  if (!suite.config.sources.subcommands?.length) return suite;
  const { learnSubcommands } = await import("../doctor/subcommands.ts");
  await deferringInterrupts((signal) => learnSubcommands(suite, signal));
  return suite;
}

/** For commands that read no ledger: the product is not asked for its subcommands. */
export async function locateUnasked(options: Where & { confine?: boolean }): Promise<Suite> {
  const suite = await findSuite(options);
  if (options.confine === undefined) return suite;
  // --confine keeps what the config's long form allows.
  return { ...suite, config: { ...suite.config, confine: options.confine && (suite.config.confine || true) } };
}

async function findSuite(where: Where): Promise<Suite> {
  const named = namedCheckout(where);
  const start = named ?? realpathSync(".");
  const own = where.suite === undefined ? nearestAbove(start, holdsSuite) : folder(where.suite, "--suite");
  if (own !== undefined && !holdsSuite(own)) {
    const above = nearestAbove(own, holdsSuite);
    throw new Refusal(
      `${own} has no ${CONFIG_FILE}; ${above ? `the nearest is in ${above}` : "write one with `verify init`"}`,
    );
  }
  if (own !== undefined && own !== PACKAGE_ROOT) {
    return existsSync(join(own, CONFIG_FILE))
      ? loadSuite(own, named ?? own, BUILT_IN)
      : loadOriginalSuite(own, named ?? own);
  }

  const checkout = nearestAbove(start, isFirstmate);
  if (checkout) return loadSuite(PACKAGE_ROOT, checkout, BUILT_IN);
  const ways = `Name a firstmate checkout with --checkout DIR or VERIFY_CHECKOUT, or ${EXAMPLE}`;
  throw new Refusal(
    own
      ? `the bundled suite is for firstmate, and ${start} is not a firstmate checkout.\n${ways}`
      : `there is no ${CONFIG_FILE} in ${start} or above it, and it is not a firstmate checkout.\nStart a suite for it with \`verify init\`.\n${ways}`,
  );
}

/** A named checkout brings its own suite, which someone who stands in another's folder may not expect. */
export function passedOverNotes({ configDir }: Suite, where: Where): string[] {
  const isImplied = where.suite === undefined && namedCheckout(where) !== undefined;
  const near = isImplied ? nearestAbove(realpathSync("."), holdsSuite) : undefined;
  if (near === undefined || near === configDir) return [];
  const used = configDir === PACKAGE_ROOT ? "the bundled one for firstmate" : `the checkout's, in ${configDir}`;
  return [`# the suite is ${used}; the one in ${near} was passed over, and --suite would name it`];
}

export function namedCheckout({ checkout }: Where): string | undefined {
  if (checkout !== undefined) return folder(checkout, "--checkout");
  return process.env.VERIFY_CHECKOUT ? folder(process.env.VERIFY_CHECKOUT, "VERIFY_CHECKOUT") : undefined;
}

function holdsSuite(dir: string): boolean {
  return existsSync(join(dir, CONFIG_FILE)) || hasOriginalLayout(dir);
}

export function nearestAbove(dir: string, fits: (dir: string) => boolean): string | undefined {
  if (fits(dir)) return dir;
  return dirname(dir) === dir ? undefined : nearestAbove(dirname(dir), fits);
}

function folder(path: string, origin: string): string {
  // An unset shell variable must not quietly mean the working directory.
  if (path === "" || !existsSync(`${resolve(path)}/`))
    throw new Refusal(`${origin}: ${JSON.stringify(path)} is not a folder`);
  return realpathSync(path);
}
