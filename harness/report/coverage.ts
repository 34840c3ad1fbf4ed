// Coverage as lines for a person, and as a tracefile for genhtml and its kin.
import { join } from "node:path";
import type { Coverage, MeasuredCommand } from "../model/coverage.ts";
import { commandsOf, totalOf } from "../model/coverage.ts";
import { plural } from "../model/words.ts";

export const LCOV_FILE = "lcov.info";
const MOST_REASONS_SHOWN = 20;

export function coverageLines(coverage: Coverage): string[] {
  const { commands, ran, notMeasurable } = totalOf(coverage);
  const reasons = Object.entries(coverage.notMeasurable).map(([path, why]) => `# not measurable: ${path}: ${why}`);
  const rest = reasons.length - MOST_REASONS_SHOWN;
  const partly = Object.entries(coverage.files).filter(([, file]) => file.notMeasurable > 0);
  return [
    ...reasons.slice(0, MOST_REASONS_SHOWN),
    ...(rest > 0 ? [`# not measurable: ${rest} more, in report.html`] : []),
    ...(notMeasurable > 0
      ? [`# not measurable: ${plural(notMeasurable, "command")} in ${plural(partly.length, "script")}`]
      : []),
    `# coverage: ${ran} of ${commands} commands`,
  ];
}

/** The format knows lines and branches. A line is hit when a command on it ran, and several commands are its branches. */
export function renderLcov({ files }: Coverage, root: string): string {
  const records = Object.entries(files).flatMap(([path, file]) => {
    const lines = new Map<number, MeasuredCommand[]>();
    for (const command of commandsOf(file).filter(({ state }) => state !== "not measurable"))
      lines.set(command.line, [...(lines.get(command.line) ?? []), command]);
    if (lines.size === 0 || /[\r\n]/.test(path)) return [];
    const hit = (commands: readonly MeasuredCommand[]): number => Number(commands.some(({ state }) => state === "ran"));
    const branches = [...lines].flatMap(([line, commands]) =>
      commands.length > 1 ? commands.map((one, at) => `BRDA:${line},0,${at},${hit(commands) ? hit([one]) : "-"}`) : [],
    );
    return [
      "TN:",
      `SF:${join(root, path)}`,
      ...branches,
      `BRF:${branches.length}`,
      `BRH:${branches.filter((branch) => branch.endsWith(",1")).length}`,
      ...[...lines].map(([line, commands]) => `DA:${line},${hit(commands)}`),
      `LF:${lines.size}`,
      `LH:${[...lines.values()].filter(hit).length}`,
      "end_of_record",
    ];
  });
  return records.map((line) => `${line}\n`).join("");
}
