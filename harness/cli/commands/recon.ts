import { join, resolve } from "node:path";
import { Option } from "commander";
import { SHIPPED_PROMPTS } from "../../guide/prompts.ts";
import { recon } from "../../guide/recon/recon.ts";
import { MOST_UNITS, VERIFY_MODES, type VerifyMode } from "../../guide/recon/stages.ts";
import { reconLines } from "../../guide/recon/summary.ts";
import { readUnits, unprovenUnits } from "../../guide/recon/units.ts";
import { stateFolder, writeState } from "../../guide/state.ts";
import { Refusal } from "../../model/refusal.ts";
import { readScript } from "../../session/rehearsal/script.ts";
import { defineCommand, seconds, wholeNumber } from "../command.ts";
import { catchInterrupts, interruptStatus } from "../interrupt.ts";
import { complain, printJson, printLines } from "../output.ts";
import { locateProject } from "../project.ts";
import { sessionOptions } from "../run-options.ts";

interface Options {
  verify: VerifyMode;
  rehearse?: boolean;
  script?: string;
  jobs: number;
  timeout: number;
  json?: boolean;
}

export default defineCommand<Options>({
  about: `Has read-only agents map the facts behind a plan, in a private copy: map, critic, gap-fill, verify, synthesize.
It starts one agent for each of at most ${MOST_UNITS} units, and up to 6 more, so it needs VERIFY_REAL_SESSION=1 or --rehearse.
Each cited file:line is checked. The result is recon.json, in the worktree's git directory; it proves no row.`,
  exits: {
    0: "every agent answered, whatever the verdicts",
    1: "an agent gave no answer, or files changed meanwhile; recon.json says which",
    "130, 143": "interrupted by INT or TERM, and nothing was written",
  },
  declare: (command) =>
    command
      .argument("[units]", 'a JSON or YAML list of { "key", "brief", "model" } (default: the unproven rows)')
      .addOption(new Option("--verify <mode>", "which claims the verifier gets").choices(VERIFY_MODES).default("all"))
      .option("--rehearse", "use the real agent program and a scripted model")
      .addOption(new Option("--script <file>", "rehearse with this script").implies({ rehearse: true }))
      .option("-j, --jobs <n>", "how many agents work side by side", wholeNumber(1), 4)
      .option("--timeout <seconds>", "the deadline of each agent", seconds, 900)
      .option("--json", "print recon.json in place of the lines"),

  async act([file], options) {
    const { checkout, suite } = await locateProject(options);
    const units = file === undefined ? suite && (await unprovenUnits(suite)) : readUnits(file);
    if (!units) throw new Refusal(`${checkout} has no ledger to take units from; name a file of units`);
    if (sessionOptions(options).mode === "off")
      throw new Refusal(
        "recon spends tokens; ask for it with VERIFY_REAL_SESSION=1, or --rehearse for a scripted model",
      );
    const script = resolve(options.script ?? join(SHIPPED_PROMPTS, "recon/rehearsal.json"));
    // A rehearsal must not replace findings that were paid for.
    const output = join(await stateFolder(checkout), options.rehearse ? "rehearsal" : "", "recon.json");

    const result = await recon({
      checkout,
      suite,
      units,
      verify: options.verify,
      jobs: options.jobs,
      timeoutSec: options.timeout,
      unitsSource: file === undefined ? "ledger" : "file",
      script: options.rehearse ? readScript(script, process.cwd()) : undefined,
      signal: catchInterrupts(),
      log: complain,
    });
    const interrupted = interruptStatus();
    if (interrupted) return interrupted;
    writeState(output, result);
    if (options.json) printJson({ ...result, file: output });
    else printLines([...reconLines(result), `# result: ${output}`]);
    return result.faults.length > 0 ? 1 : 0;
  },
});
