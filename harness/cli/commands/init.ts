import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { adoptionNotes, copyBundledSuite, FIRSTMATE_REF, FIRSTMATE_SUITE_DIR } from "../../firstmate/adopt.ts";
import { hasOriginalLayout } from "../../firstmate/original.ts";
import { firstmate, isFirstmate } from "../../firstmate/profile.ts";
import { installSkill } from "../../guide/skill.ts";
import { fillHoles } from "../../ledger/fill.ts";
import { readLedger } from "../../ledger/ledger.ts";
import { FIRST_REF, writeEmptySuite } from "../../ledger/scaffold.ts";
import type { ConfigFile } from "../../model/config.ts";
import { CONFIG_FILE, isInstalled } from "../../model/paths.ts";
import { Refusal } from "../../model/refusal.ts";
import { plural, someOf } from "../../model/words.ts";
import { guessConfig } from "../../suite/guess.ts";
import { loadSuite } from "../../suite/load.ts";
import { defineCommand } from "../command.ts";
import { namedCheckout } from "../locate.ts";
import { printLines } from "../output.ts";

/** What a new suite puts in its folder. None of it may be there already. */
const SUITE_NAMES = ["behaviors.tsv", "behaviors.lock", "features", "verification", "traces", "docs", "README.md"];

export default defineCommand<{ skill?: boolean }>({
  about: `Writes ${CONFIG_FILE} at the checkout's root, and in DIR a suite that passes the doctor: an unproven row for each
entry point, README feature and numbered section of AGENTS.md. A firstmate checkout gets a copy of the bundled suite.
It overwrites nothing.`,
  exits: { 0: "the suite was written" },
  declare: (command) =>
    command
      .argument(
        "[dir]",
        `the suite's folder, from the checkout (default: verify; for firstmate, ${FIRSTMATE_SUITE_DIR})`,
      )
      .option("--skill", "also install the agent skill; where there is a suite already, only that"),
  async act([dir], options) {
    if (options.suite !== undefined)
      throw new Refusal("init takes the suite's folder as its argument, and the product as --checkout");
    const checkout = namedCheckout(options) ?? realpathSync(".");
    if (isInstalled(checkout))
      throw new Refusal(`${checkout} is inside an installed package; run init in your own checkout`);
    const hasSuite = existsSync(join(checkout, CONFIG_FILE)) || hasOriginalLayout(checkout);
    if (hasSuite && !options.skill)
      throw new Refusal(`${checkout} has a suite already; \`verify check --fix --ref REF\` adds the rows it lacks`);
    if (!hasSuite) printLines(await startSuite(checkout, dir));
    if (!options.skill) return 0;
    const written = installSkill(checkout);
    return printLines(written.length > 0 ? written.map((path) => `wrote ${path}`) : ["the skill is up to date"]);
  },
});

async function startSuite(checkout: string, named: string | undefined): Promise<string[]> {
  const adopts = isFirstmate(checkout);
  const dir = resolve(checkout, named ?? (adopts ? FIRSTMATE_SUITE_DIR : "verify"));
  const suite = relative(checkout, dir) || ".";
  const taken =
    existsSync(dir) &&
    (existsSync(`${dir}/`) ? readdirSync(dir).filter((name) => SUITE_NAMES.includes(name)) : ["a file"]);
  if (taken && taken.length > 0)
    throw new Refusal(`${dir} is taken (${someOf(taken)}); name another folder: verify init DIR`);

  const config: ConfigFile = { suite, ...(adopts ? { profile: firstmate.name } : guessConfig(checkout)) };
  const writeConfig = (): void => writeFileSync(join(checkout, CONFIG_FILE), `${JSON.stringify(config, null, 2)}\n`);
  const madeFolder = mkdirSync(dir, { recursive: true });
  try {
    (adopts ? copyBundledSuite : writeEmptySuite)(dir);
    writeConfig();
    const loaded = await loadSuite(checkout, checkout, [firstmate]);
    await fillHoles(loaded, adopts ? FIRSTMATE_REF : FIRST_REF);
    const { rows, holes, warnings } = readLedger(loaded);
    if (holes.gone.size > 0) config.holes = "count";
    writeConfig();
    return [
      `wrote ${CONFIG_FILE}: ${JSON.stringify(config)}`,
      `wrote ${join(suite, "behaviors.tsv")}, with ${plural(rows.length, "behavior")} and ${plural(loaded.features.length, "feature")}`,
      ...warnings.map((warning) => `warn - ${warning}`),
      ...(holes.gone.size > 0
        ? [
            `warn - this version lacks the source of ${plural(holes.gone.size, "row")}; once \`verify check\` is clean, drop "holes" from the config`,
          ]
        : []),
      ...(adopts ? adoptionNotes(checkout, suite) : []),
      adopts
        ? "Next: `verify run --allow-broken`."
        : `Next: \`verify doctor\`, then ${join(suite, "README.md")} shows how to prove a first row.`,
    ];
  } catch (error) {
    const written = madeFolder ? [madeFolder] : SUITE_NAMES.map((name) => join(dir, name));
    for (const path of [...written, join(checkout, CONFIG_FILE)]) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}
