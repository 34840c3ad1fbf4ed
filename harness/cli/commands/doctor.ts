import { confinementOffer } from "../../doctor/confinement.ts";
import { isWorthDriving } from "../../doctor/doctor.ts";
import { promptFindings } from "../../guide/prompts.ts";
import { doctorLines } from "../../report/plain.ts";
import { selectFeatures } from "../../suite/features.ts";
import { defineCommand } from "../command.ts";
import { examineSuite } from "../examine.ts";
import { locateSuite } from "../locate.ts";
import { printJson, printLines } from "../output.ts";
import { declareConfining } from "../run-options.ts";

export default defineCommand<{ json?: boolean; rehearse?: boolean }>({
  about: `Looks at the suite, the checkout, the ledger and this machine, and changes nothing. Only to ask a tool for its subcommands does it run the config's build.
A "not ok" line stops \`verify run\`, unless it is about a prompt. A "warn" line does not, but a feature that skips proves nothing.
For each session that you name, it sets up a throwaway home and looks at all that a real run needs. It starts no agent.`,
  exits: { 0: "the checkout is worth driving", 1: "it is not" },
  declare: (command) =>
    declareConfining(command.argument("[feature...]", "sessions to look at before they spend tokens"))
      .option("--rehearse", "look at them as rehearsals, with their stand-ins and no login")
      .option("--json", "print the findings as JSON"),
  async act(names, options) {
    const suite = await locateSuite(options);
    const features = names.length > 0 ? selectFeatures(suite, names) : [];
    const examination = await examineSuite(suite, [promptFindings, confinementOffer]);
    if (features.length > 0 && isWorthDriving(examination)) {
      const { sessionFindings } = await import("../session-doctor.ts");
      examination.findings.push(
        ...(await sessionFindings(suite, features, { mode: options.rehearse ? "rehearse" : "real" })),
      );
    }
    const worthDriving = isWorthDriving(examination);
    if (options.json) printJson({ worthDriving, findings: examination.findings });
    else printLines(doctorLines(examination.findings));
    return worthDriving ? 0 : 1;
  },
});
