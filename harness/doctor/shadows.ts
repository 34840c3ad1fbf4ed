import { delimiter } from "node:path";
import type { Finding } from "../model/finding.ts";
import type { Suite } from "../model/suite.ts";
import { findProgram, locateCommand } from "../sandbox/needs.ts";
import { realPathOf } from "../usage/starts.ts";

/** Elsewhere, a program of a command's name is most likely an installed copy, which the command is there to hide. */
const SYSTEM_PATH = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"].join(delimiter);

/** A command is first on the PATH of the check, and of every script that the check starts. */
export function shadowFindings({ config, checkout }: Suite): Finding[] {
  return Object.entries(config.commands).flatMap(([name, argv]): Finding[] => {
    const system = findProgram(name, SYSTEM_PATH);
    if (!system || realPathOf(system) === realPathOf(locateCommand(argv, checkout)[0] ?? "")) return [];
    const text = `the command ${name} shadows ${system}, for every check and for the product itself; unless that is meant, rename it in the config`;
    return [{ level: "warn", text }];
  });
}
