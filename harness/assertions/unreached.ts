// Claims that a check never came to. That may be meant, so none of these is a lost assertion.

import type { SyntaxNode } from "unbash";
import { placeOf } from "../model/lost.ts";
import type { CheckScripts } from "./check-scripts.ts";
import type { Note } from "./notes.ts";
import { claimTextOf } from "./shell-assertions.ts";
import type { ClaimMade } from "./shell-run.ts";
import { nameOf, nodesIn, wordsOf } from "./shell-script.ts";

export function emptyLoops(scripts: CheckScripts, claims: readonly ClaimMade[]): string[] {
  const { check } = scripts;
  const made = new Set(
    claims.flatMap(({ note }) => note.frames.flatMap(({ script, line }) => (script === check ? [line] : []))),
  );
  return check.commands.flatMap((command) => {
    if (nameOf(command) !== "claim" || wordsOf(command)[2]?.value === "false" || !scripts.usesLibrary) return [];
    const around = check.around(command).map(({ type }) => type);
    if (
      !around.some((type) => /^(For|While)$/.test(type)) ||
      around.some((type) => /^(If|Case|AndOr|Function)$/.test(type))
    )
      return [];
    const [line, last] = [check.lineOf(command), check.lineOf({ pos: command.end })];
    if ([...made].some((one) => one >= line && one <= last)) return [];
    return [
      `${placeOf({ file: scripts.shown(check.file), line })}: this claim was never made; had its loop nothing to go through?`,
    ];
  });
}

/** The place at which a check that ended with status 1 stopped, if claims were to follow and it made none there. */
export function earlyEnd(scripts: CheckScripts, notes: readonly Note[]): string | undefined {
  const { check } = scripts;
  const last = notes.findLast(({ isInSubshell }) => !isInSubshell);
  const isEnd = last?.kind === "exit" || (last?.errexit && ["failed", "miss"].includes(last.kind));
  const line = isEnd ? last?.frames.findLast(({ script }) => script === check)?.line : undefined;
  if (line === undefined) return undefined;
  const bodiesOf = (node: SyntaxNode): SyntaxNode[] =>
    scripts.own.flatMap((script) => script.functionNamed(nameOf(node) ?? "") ?? []);
  const makesClaim = (node: SyntaxNode): boolean =>
    nodesIn(node).some((inner) => claimTextOf(inner) || bodiesOf(inner).flatMap(nodesIn).some(claimTextOf));
  const later = check.root.commands.filter((statement) => check.lineOf(statement) > line);
  const isAtClaim = check.at(line, check.root.commands).some(makesClaim);
  return later.some(makesClaim) && !isAtClaim ? placeOf({ file: scripts.shown(check.file), line }) : undefined;
}
