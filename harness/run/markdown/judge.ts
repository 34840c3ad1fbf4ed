// Holds what one command did to what its block expects.
import { stripVTControlCharacters } from "node:util";
import { crashIn, isCrashStatus } from "../../assertions/crashes.ts";
import { shortDiff } from "../../assertions/diff.ts";
import { type Masks, maskPaths, storedLines } from "../../assertions/stored-text.ts";
import { withinDeadline } from "../../model/deadline.ts";
import { describeExit } from "../../model/exit.ts";
import { LIMITS, megabytes } from "../../model/limits.ts";
import { escapePattern, excerpt } from "../../model/words.ts";
import type { Step } from "./blocks.ts";
import { hasText, linesOf, type Mended, mend, outputMatches } from "./match.ts";
import type { Outcome } from "./shell.ts";

export type Judged =
  | { kind: "held" }
  | { kind: "differs"; detail: string; output: Mended[]; status: number }
  /** No expected output could make it pass, and `--update` writes none. */
  | { kind: "unsound"; detail: string };

export interface Surroundings {
  masks: Masks;
  /** bash starts its own complaints with this folder. */
  commands: string;
  redact(text: string): string;
  isLast: boolean;
}

const MATCH_SEC = 10;

export function judgeStep(step: Step, outcome: Outcome, { masks, commands, redact, isLast }: Surroundings): Judged {
  const { exit } = outcome;
  const plain = stripVTControlCharacters(outcome.output);
  const own = plain.replace(new RegExp(`${escapePattern(commands)}/\\d+: (?:\\S+ \\d+: )?`, "g"), "bash: ");
  const text = maskPaths(own, masks);
  const unsound = (found: string): Judged => ({
    kind: "unsound",
    detail: `expected: exit ${step.status}\nfound: ${found}\n${excerpt(redact(text), 2000)}`.trimEnd(),
  });
  if (exit.kind !== "exited") return unsound(describeExit(exit));
  const { status } = exit;
  if (outcome.missing !== undefined) return unsound(`there is no command ${outcome.missing}`);
  if (outcome.endedShell && !isLast) return unsound(`it ended the shell with exit ${status}, before the next command`);
  if (outcome.isTruncated)
    return unsound(`over ${megabytes(LIMITS.outputBytes)} of output, which is too much to compare`);

  const expected = storedLines(step.output.join("\n"));
  const crash = crashIn(plain);
  // A command that succeeds may quote a crash, as when it shows a log. Then the block has to quote it too.
  if (crash && (status !== 0 || !crashIn(expected.join("\n"))))
    return unsound(`exit ${status}, and a crash by the words "${crash}"`);
  const spellsComplaint = expected.some((line) => line.startsWith("bash: ") && hasText([line.slice("bash: ".length)]));
  if (own !== plain && (isCrashStatus(status) || !spellsComplaint))
    return unsound(`exit ${status}, and bash could not do what the command says`);
  if (isCrashStatus(status) && (status !== step.status || !hasText(expected)))
    return unsound(
      `exit ${status}, the status of a timeout, a missing program or a signal; if it is meant, write what it says, and [${status}]`,
    );

  const found = storedLines(text);
  const compare = (): Mended[] | "same" => (outputMatches(expected, found) ? "same" : mend(expected, found));
  // Setting a deadline takes longer than comparing a short output can.
  const mended = text.length < LIMITS.lineCharacters ? compare() : withinDeadline(MATCH_SEC, compare);
  if (!mended) return unsound(`output that takes over the limit of ${MATCH_SEC} s to compare`);
  if (mended === "same" && status === step.status) return { kind: "held" };
  const output = mended === "same" ? [...expected.keys()] : mended;
  const shown = (lines: string[], ending: number): string =>
    redact([...lines, ...(status === step.status ? [] : [`[${ending}]`])].join("\n"));
  const diff = shortDiff(shown(expected, step.status), shown(linesOf(output, expected), status));
  return { kind: "differs", output, status, detail: `expected: what the block shows\nfound: ${diff}` };
}
