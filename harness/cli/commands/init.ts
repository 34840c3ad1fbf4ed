import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { placeOfWorkflow, writeWorkflow } from "../../adopt/ci.ts";
import { startSuite } from "../../adopt/init.ts";
import { guessedSuite, USUAL_FOLDER } from "../../adopt/scaffold.ts";
import { bundledSuite, FIRSTMATE_SUITE_DIR } from "../../firstmate/adopt.ts";
import { hasOriginalLayout } from "../../firstmate/original.ts";
import { isFirstmate } from "../../firstmate/profile.ts";
import { installSkill } from "../../guide/skill.ts";
import { CONFIG_FILE, isInstalled } from "../../model/paths.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import { defineCommand } from "../command.ts";
import { deferringInterrupts } from "../interrupt.ts";
import { BUILT_IN, locateUnasked, namedCheckout } from "../locate.ts";
import { printLines } from "../output.ts";

export default defineCommand<{ skill?: boolean; ci?: string }>({
  about: `Writes ${CONFIG_FILE} at the checkout's root, and in DIR a suite that passes the doctor: an unproven row for each
entry point, subcommand, README feature, numbered section of AGENTS.md, skill, hook, slash command and subagent, and a
feature for each test file. It prints each guess. It runs no test and no build, only a command's --help, in a sandbox.
A firstmate checkout gets a copy of the bundled suite. With --ci github it also writes a workflow and, unless the product
depends on verify, a package of verify for the workflow to install. It overwrites nothing.`,
  exits: { 0: "the suite was written" },
  declare: (command) =>
    command
      .argument(
        "[dir]",
        `the suite's folder, from the checkout (default: verify; for firstmate, ${FIRSTMATE_SUITE_DIR})`,
      )
      .option("--skill", "also install the agent skill; where there is a suite already, only that")
      .option("--ci <service>", "also write a workflow for github; where there is a suite already, only that"),
  async act([dir], options) {
    if (options.suite !== undefined)
      throw new Refusal("init takes the suite's folder as its argument, and the product as --checkout");
    const checkout = namedCheckout(options) ?? realpathSync(".");
    if (isInstalled(checkout))
      throw new Refusal(`${checkout} is inside an installed package; run init in your own checkout`);
    if (options.ci !== undefined && options.ci !== "github")
      throw new Refusal(`--ci: ${unknownName("service", options.ci, ["github"])}`);
    const workflow = options.ci && placeOfWorkflow(checkout);
    const hasSuite = existsSync(join(checkout, CONFIG_FILE)) || hasOriginalLayout(checkout);
    if (hasSuite && !options.skill && !workflow)
      throw new Refusal(`${checkout} has a suite already; \`verify check --fix --ref REF\` adds the rows it lacks`);
    if (!hasSuite) {
      const folder = relative(checkout, resolve(checkout, dir ?? USUAL_FOLDER)) || ".";
      // An interrupt has to stop the tool that is being asked, and leave no half of a suite.
      const lines = await deferringInterrupts((signal) => {
        const template = isFirstmate(checkout) ? bundledSuite : guessedSuite(checkout, folder, signal);
        return startSuite(checkout, dir, template, BUILT_IN);
      });
      printLines(lines);
    }
    if (workflow) printLines(await writeWorkflow(await locateUnasked({ checkout }), workflow));
    if (!options.skill) return 0;
    const written = installSkill(checkout);
    return printLines(written.length > 0 ? written.map((path) => `wrote ${path}`) : ["the skill is up to date"]);
  },
});
