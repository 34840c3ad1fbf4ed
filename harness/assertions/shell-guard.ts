import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { SandboxPaths } from "../model/check.ts";
import { LIMITS } from "../model/limits.ts";
import { placeOf } from "../model/lost.ts";
import { isWithin } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import { readBytes } from "../suite/text.ts";
import type { CheckScripts } from "./check-scripts.ts";
import type { Ended } from "./dropped-lines.ts";
import { COMPLAINT, claimsNeverMade, droppedLine } from "./dropped-lines.ts";
import { GUARD_FILE, readNotes } from "./notes.ts";
import { conditionWords, operandVariables } from "./operands.ts";
import { placeOfPrinted } from "./printed-places.ts";
import type { Loss } from "./shell-run.ts";
import { claimsIn, lossesIn } from "./shell-run.ts";
import { earlyEnd, emptyLoops } from "./unreached.ts";

/** The check's own bash reads the guard, which hands over to the hook. What that bash starts gets only the hook. */
export function guardedEnvironment({ env }: SandboxPaths, scripts: CheckScripts, suite: Suite): Record<string, string> {
  const hook = env.BASH_ENV ?? "";
  return {
    ...env,
    BASH_ENV: GUARD_FILE.replace(/[\\$`]/g, "\\$&"),
    VERIFY_BASH_ENV: hook,
    VERIFY_HOOK: hook.replace(/\\([\\$`])/g, "$1"),
    VERIFY_OWN: isWithin(suite.dir, suite.checkout) ? suite.checksDir : suite.dir,
    VERIFY_OPERANDS: operandVariables(scripts).join(" "),
    VERIFY_TRAP: scripts.calls("trap", /^ERR$/) ? "" : "1",
  };
}

export interface Guarded {
  losses: Loss[];
  /** Where each of the library's claims was made, by its id. */
  places: Record<string, string>;
  /** bash could not run a file that is there. That may well be the product's fault. */
  unrunnable?: string;
  /** Where it gave up before its later claims, other than at a claim. */
  cutShort?: string;
  warnings: string[];
}

interface Heard extends Omit<Ended, "notes" | "claims"> {
  complaints: Iterable<string>;
  hasFailure: boolean;
  /** The text of each failed claim that the check printed by itself, by its id. */
  printedFailures: ReadonlyMap<string, string>;
}

/** All that the run of a shell check shows of its assertions. */
export function judgeGuard(dir: string, scripts: CheckScripts, heard: Heard): Guarded {
  const notes = readNotes(dir, scripts);
  const claims = claimsIn(notes);
  const guarded: Guarded = { losses: [], places: {}, warnings: [] };
  const complaints = [...heard.complaints].map((text) => ({ text, id: undefined as string | undefined }));
  for (const { kind, fields, frames } of notes) {
    const [[id = ""], [frame]] = [fields, frames];
    if (frame && (kind === "claim" || kind === "tests"))
      guarded.places[id] = placeOf({ file: scripts.shown(frame.script?.file ?? frame.file), line: frame.line });
  }
  for (const [id, text] of heard.printedFailures) {
    const place = placeOfPrinted(text, scripts);
    if (place) guarded.places[id] = place;
  }
  for (const { id, note, held } of claims) {
    const [frame] = note.frames;
    const said = linesOf(join(dir, id));
    const answerer = conditionWords(note.fields.slice(3).map((value) => ({ value })))[0]?.value ?? "";
    const printsAnswer = answerer === "jq" || scripts.defines(answerer);
    if (held && frame?.script && printsAnswer && said.join("") === "false" && !note.fields.includes("!")) {
      const cure = answerer === "jq" ? "give jq -e" : "let it return 1";
      guarded.losses.push(
        scripts.lostAt(frame.script, frame.line, { problem: `${answerer} printed false, and succeeded`, cure }),
      );
    }
    // What bash said during a claim went into the claim's own output.
    if (held !== false || /^(test|\[\[?)$/.test(note.fields[3] ?? ""))
      for (const text of said.filter((line) => line.startsWith("/") && COMPLAINT.test(line)).slice(0, 20))
        complaints.push({ text, id });
  }
  for (const { text, id } of complaints) {
    const loss = droppedLine(text, scripts);
    const subject = /\d: (\/.*?): /.exec(text)?.[1];
    if (loss && subject && existsSync(subject)) guarded.unrunnable ??= `${placeOf(loss)}: ${loss.problem}`;
    else if (loss) guarded.losses.push({ ...loss, spoils: id });
  }
  // After bash's own words, which say the most: the first loss of a line is the one that is shown.
  guarded.losses.push(
    ...lossesIn(notes, scripts, heard.hasFailure),
    ...claimsNeverMade(scripts, { ...heard, notes, claims }),
  );
  for (const { fields } of notes.filter(({ kind }) => kind === "replaced"))
    guarded.warnings.push(
      `${scripts.shown(fields[1] ?? "")} has a ${fields[0]} of its own; claims go by the library's`,
    );
  if (heard.status === 0) guarded.warnings.push(...emptyLoops(scripts, claims));
  if (heard.status === 1) guarded.cutShort = earlyEnd(scripts, notes);
  return guarded;
}

function linesOf(file: string): string[] {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return size > 0 && size < LIMITS.outputBytes ? readBytes(file).toString().split("\n") : [];
}
