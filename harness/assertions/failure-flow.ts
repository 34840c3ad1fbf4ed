// Follows a failure that bash noted out through its callers, to whatever took notice of it.

import type { SyntaxNode } from "unbash";
import type { Frame, Note } from "./notes.ts";
import { isLiteral, nameOf, wordsOf } from "./shell-script.ts";
import type { Failure } from "./status-flow.ts";
import { fateOf, isTested, nextStatement } from "./status-flow.ts";

/** These of the library take a command, and see its status. */
export const TAKERS: readonly string[] = ["claim", "within", "run"];

/** The commands on a frame's line that may be the one that made the call. */
export function callsAt(
  { script, line, callee }: Frame,
  name: string = callee,
  args?: readonly string[],
): SyntaxNode[] {
  if (!script) return [];
  const names = name === "source" ? ["source", "."] : [name];
  const named = script.at(
    line,
    script.commands.filter((command) => names.includes(nameOf(command) ?? "")),
  );
  const fitting = named.filter((command) =>
    wordsOf(command).every((word, at) => !args || !word.parts?.length || !isLiteral(word) || word.value === args[at]),
  );
  const exact = fitting.filter((command) =>
    wordsOf(command).every((word, at) => word.parts || word.value === args?.[at]),
  );
  const indirect = (): SyntaxNode[] =>
    script.at(line, script.commands).filter(({ name: word }) => word && (!isLiteral(word) || word.value === "eval"));
  return [exact, fitting, named].find((commands) => commands.length > 0) ?? indirect();
}

/**
 * Whether nothing took notice of a failure of one of `candidates`, which stand on the note's first frame. Where several
 * on a line could be meant, it is lost only if it would be for each that does not hand it on.
 */
export function isLost(note: Note, candidates: readonly SyntaxNode[], failure: Failure, at = 0): boolean {
  const { frames, errexit, pipefail } = note;
  const frame = frames[at];
  // The end of the check makes it the exit status.
  if (!frame) return failure.isMissing === true;
  if (frame.callee === "run" && failure.isMissing) return !isStatusRead(note, frame, candidates);
  if (TAKERS.includes(frame.callee) && (at > 0 || candidates.length === 0)) return failure.isMissing === true;
  const { script } = frame;
  if (!script || candidates.length === 0) return failure.isMissing === true;

  const callers = frames.slice(at + 1);
  const isUnderCondition = callers.some(
    (caller) =>
      TAKERS.includes(caller.callee) || callsAt(caller).some((call) => caller.script && isTested(call, caller.script)),
  );
  const fates = candidates.map((node) => {
    const fate = fateOf(node, script, { ...failure, pipefail });
    const endsShell = errexit && !failure.isMissing && !isUnderCondition && !isTested(node, script);
    return endsShell ? "consumed" : fate;
  });
  if (fates.includes("consumed")) return false;
  return fates.includes("dropped") || isLost(note, callers[0] ? callsAt(callers[0]) : [], failure, at + 1);
}

/** `run` keeps the status for the next statement. */
function isStatusRead({ pipefail }: Note, frame: Frame, candidates: readonly SyntaxNode[]): boolean {
  const { script } = frame;
  return (candidates.length > 0 ? candidates : callsAt(frame)).some((node) => {
    if (!script || fateOf(node, script, { pipefail }) === "consumed") return true;
    const next = nextStatement(node, script);
    return /\$\{?status\b|\b(printed|refused)\b/.test(next ? script.text.slice(next.pos, next.end) : "");
  });
}
