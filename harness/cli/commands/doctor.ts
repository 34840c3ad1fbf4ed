import { confinementOffer } from "../../doctor/confinement.ts";
import { isWorthDriving } from "../../doctor/doctor.ts";
import { promptFindings } from "../../guide/prompts.ts";
import { doctorLines } from "../../report/plain.ts";
import { defineCommand } from "../command.ts";
import { examineSuite } from "../examine.ts";
import { locateSuite } from "../locate.ts";
import { printJson, printLines } from "../output.ts";
import { declareConfining } from "../run-options.ts";

export default defineCommand<{ json?: boolean }>({
  about: `Looks at the suite, the checkout, the ledger and this machine, and changes nothing.
A "not ok" line stops \`verify run\`, unless it is about a prompt. A "warn" line does not, but a feature that skips proves nothing.`,
  exits: { 0: "the checkout is worth driving", 1: "it is not" },
  declare: (command) => declareConfining(command).option("--json", "print the findings as JSON"),
  async act(_, options) {
    const examination = await examineSuite(await locateSuite(options), [promptFindings, confinementOffer]);
    const worthDriving = isWorthDriving(examination);
    if (options.json) printJson({ worthDriving, findings: examination.findings });
    else printLines(doctorLines(examination.findings));
    return worthDriving ? 0 : 1;
  },
});
