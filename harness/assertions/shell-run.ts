// The lost assertions that only a run shows: what bash noted, held to the check's text.

import { distance } from "fastest-levenshtein";
import type { Command, SyntaxNode } from "unbash";
import type { LostAssertion } from "../model/lost.ts";
import type { Advice, CheckScripts } from "./check-scripts.ts";
import { callsAt, isLost, TAKERS } from "./failure-flow.ts";
import type { Frame, Note } from "./notes.ts";
import { vanishedOperand } from "./operands.ts";
import { assertionOf, CONDITIONS, claimTextOf } from "./shell-assertions.ts";
import { nameOf, nodesIn, type ShellScript } from "./shell-script.ts";

/** One that may have made a claim fail, which then says nothing against the product. */
export interface Loss extends LostAssertion {
  /** The library's id of that claim. */
  spoils?: string;
  /** It explains how the check ended. */
  endsCheck?: boolean;
}

export interface ClaimMade {
  id: string;
  note: Note;
  /** Undefined when it never came to an end. */
  held?: boolean;
}

const LIBRARY = ["claim", "stand_in", ...CONDITIONS];

export function claimsIn(notes: readonly Note[]): ClaimMade[] {
  const ends = new Map(
    notes.filter(({ kind }) => kind === "claimed").map(({ fields }) => [fields[0], fields[1] === "0"]),
  );
  return notes
    .filter(({ kind }) => kind === "claim")
    .map((note) => ({ id: note.fields[0] ?? "", note, held: ends.get(note.fields[0]) }));
}

/** `hasFailure`: a claim has failed, so a miss beside it hides nothing. */
export function lossesIn(notes: readonly Note[], scripts: CheckScripts, hasFailure: boolean): Loss[] {
  const claims = new Map(claimsIn(notes).map((claim) => [claim.id, claim]));
  const losses: Loss[] = [];
  const open: ClaimMade[] = [];
  /** Those of a claim's own words come before the claim. */
  let inWords: Loss[] = [];
  for (const note of notes) {
    const [frame] = note.frames;
    if (note.kind === "claim") {
      const claim = claims.get(note.fields[0] ?? "") as ClaimMade;
      open.push(claim);
      for (const loss of inWords) loss.spoils = claim.id;
      inWords = [];
    }
    const claim = note.frames.some(({ callee }) => callee === "claim") ? open.at(-1) : undefined;
    if (note.kind === "claimed") open.pop();
    const advice = frame && adviceOn(note, frame, scripts, claim, hasFailure);
    if (!advice) continue;
    const where = advice.frame ?? frame;
    const { problem, cure, endsCheck } = advice;
    const loss = {
      file: scripts.shown(where.script?.file ?? where.file),
      line: where.line,
      problem,
      cure,
      endsCheck,
      spoils: claim?.id,
    };
    losses.push(loss);
    if (
      !claim &&
      note.kind === "missing" &&
      callsAt({ ...frame, callee: "claim" }).some((call) => nameOf(call) === "claim")
    )
      inWords.push(loss);
  }
  return losses;
}

type Finding = Advice & { frame?: Frame; endsCheck?: boolean };

function adviceOn(
  note: Note,
  frame: Frame,
  scripts: CheckScripts,
  claim: ClaimMade | undefined,
  hasFailure: boolean,
): Finding | undefined {
  const [first = "", second = ""] = note.fields;
  const isDirect = TAKERS.includes(frame.callee) && frame.callee !== first;
  switch (note.kind) {
    case "missing": {
      const meant = LIBRARY.find(
        (name) => distance(name, first) === 1 || (name !== first && sorted(name) === sorted(first)),
      );
      const isLibrarys = LIBRARY.includes(first) || ["run", "tests", "start_server"].includes(first);
      if (!meant && !isLibrarys && !isLost(note, isDirect ? [] : callsAt(frame, first), { isMissing: true }))
        return undefined;
      const cure = isLibrarys
        ? 'start the check with . "$VERIFY_LIB"'
        : meant
          ? `did you mean ${meant}?`
          : "mend the name, or list it under `# needs:`";
      return { problem: `there is no command ${JSON.stringify(first)}`, cure, endsCheck: true };
    }
    case "miss": {
      const calls = isDirect ? [] : callsAt(frame, first, note.fields);
      return claim?.held !== false && isLost(note, calls, {})
        ? unnoticed(`\`${note.fields.join(" ")}\``, claim)
        : undefined;
    }
    case "failed":
      return failedCommand(note, frame, scripts, second, hasFailure);
    case "claim": {
      const [, unset = "", , ...args] = note.fields;
      const [call, other] = callsAt(frame).filter((one) => nameOf(one) === "claim") as Command[];
      const given = { args, unset: unset.split(" "), held: claim?.held === true };
      const advice = call && vanishedOperand(call, given);
      return other && !vanishedOperand(other, given) ? undefined : advice;
    }
    case "pattern":
      return {
        problem: `lacks takes plain text, and as a pattern ${JSON.stringify(first)} matches`,
        cure: "write ! grep -q",
      };
    case "no command":
      return { problem: `${first || frame.callee} was given no command`, cure: "see which variable is empty" };
    case "misused":
      return { problem: first, cure: second, endsCheck: true };
    case "bad stand-in":
      return {
        problem: "stand_in takes a program's bare name and one script",
        cure: "quote the script",
        endsCheck: true,
      };
    case "replaced":
      if (first !== "run" || !scripts.calls("run", /./)) return undefined;
      return {
        problem: `${scripts.shown(second)} has replaced the library's run`,
        cure: "source $VERIFY_LIB after it",
      };
    case "exit":
      return note.isInSubshell ? droppedExit(note, frame, scripts) : foreignExit(note, scripts);
    default:
      return undefined;
  }
}

function unnoticed(what: string, claim?: ClaimMade): Advice {
  return {
    problem: `${what} missed, and nothing took notice`,
    cure: claim
      ? "join it to the next with &&, or add `|| return 1`"
      : "make it a claim, or add `|| true` if it may miss",
  };
}

/** The ERR trap tells of every command that failed outside a condition. Only one that is there to say no is an assertion. */
function failedCommand(
  note: Note,
  frame: Frame,
  scripts: CheckScripts,
  typed: string,
  hasFailure: boolean,
): Finding | undefined {
  const { script, line } = frame;
  if (!script || !scripts.own.includes(script)) return undefined;
  const bare = (text: string): string => text.replace(/[\s\\]+/g, "");
  const commands = script.nodes.filter(({ type }) => ["Command", "TestCommand", "ArithmeticCommand"].includes(type));
  const textOf = (node: SyntaxNode): string => bare(script.text.slice(node.pos, node.end));
  const here = script.at(line, commands);
  const same = here.filter((node) => textOf(node) === bare(typed));
  const failed = same.length > 0 ? same : here.filter((node) => bare(typed).startsWith(textOf(node).slice(0, 4)));
  const [node] = failed;
  if (!node) return undefined;
  if (nameOf(node) === "claim" && scripts.usesLibrary && !scripts.defines("claim"))
    return { problem: "bash could not start this claim", cure: "mend its redirection", endsCheck: true };
  if (!hasFailure && failed.every((one) => readsForClaim(one, script)))
    return {
      problem: `${script.quote(node)} failed, so the claim compared an empty text`,
      cure: "mend the file's name, or claim that it is there",
    };
  const kinds = failed.map((one) => assertionOf(one, script));
  const isAssertion = kinds.every((kind) => kind === "quiet" || kind === "shown");
  return isAssertion && !hasFailure && isLost(note, failed, {}) ? unnoticed(script.quote(node)) : undefined;
}

/** `claim "x" test "$(cat a)" = "$(cat b)"` holds when neither file is there. */
function readsForClaim(node: SyntaxNode, script: ShellScript): boolean {
  if (node.type !== "Command" || nameOf(node) !== "cat" || node.redirects.length > 0) return false;
  const outer = script.around(node).find(({ type }) => type === "Command");
  return (
    nameOf(outer) === "claim" &&
    nodesIn(outer as Command).filter((one) => nameOf(one) === "cat").length > 1 &&
    script.parentOf(node)?.type === "Statement"
  );
}

/** In a pipeline or in brackets, `exit 1` ends only a subshell. */
function droppedExit(note: Note, frame: Frame, scripts: CheckScripts): Finding | undefined {
  const { script } = frame;
  if (!script || !scripts.own.includes(script) || Number(note.fields[0]) === 0) return undefined;
  const subshells = callsAt(frame).flatMap((call) => {
    const around = script.around(call);
    const isAnswer = around[0]?.type === "AndOr" && assertionOf(around[0].commands[0], script);
    const subshell = around.find(({ type }) => /^(Pipeline|Subshell|CommandExpansion|Function)$/.test(type));
    return isAnswer && (subshell?.type === "Pipeline" || subshell?.type === "Subshell") ? [subshell] : [];
  });
  if (subshells.length === 0 || !isLost(note, subshells, {})) return undefined;
  return {
    problem: "this exit ended only a subshell, and nothing took notice",
    cure: "add `|| exit 1` after that subshell or pipeline",
  };
}

/** A check may end by its own `exit 0`, or by a function of the suite's. A file that it only takes in may not end it. */
function foreignExit({ frames, fields }: Note, scripts: CheckScripts): Finding | undefined {
  const { check } = scripts;
  const [inner] = frames;
  const outer = frames.findLast(({ script }) => script === check);
  if (Number(fields[0]) !== 0 || !inner || !outer || inner.script === check) return undefined;
  const isSourcing = frames.some(({ callee, script }) => callee === "source" && script);
  if (!isSourcing && inner.script && scripts.own.includes(inner.script)) return undefined;
  const later = check.root.commands.filter((statement) => check.lineOf(statement) > outer.line);
  const mayClaim = (node: SyntaxNode): boolean =>
    claimTextOf(node) !== undefined || scripts.defines(nameOf(node) ?? "");
  const onSameLine = check.at(outer.line, check.commands).some(claimTextOf);
  if (!onSameLine && !later.flatMap(nodesIn).some(mayClaim)) return undefined;
  return {
    frame: outer,
    problem: `${scripts.shown(inner.file)}:${inner.line} ended the check, and its later claims were never made`,
    cure: "write return there, or run that in a subshell",
    endsCheck: true,
  };
}

function sorted(word: string): string {
  return [...word].sort().join("");
}
