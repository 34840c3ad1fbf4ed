import type { CheckEvent } from "../model/check.ts";
import { describeExit } from "../model/exit.ts";
import { markedText, readMark } from "../model/known.ts";
import { LIMITS, megabytes } from "../model/limits.ts";
import type { LostAssertion } from "../model/lost.ts";
import { placeOf } from "../model/lost.ts";
import type { Claim, CommandRecord } from "../model/result.ts";
import { excerpt, oneLine } from "../model/words.ts";
import { TRUNCATED } from "../sandbox/capture.ts";

const MOST_WARNINGS = 100;
const MOST_COMMANDS = 5000;

/** Collects what one attempt at a check says, in bounded memory. */
export class CheckLog {
  readonly claims: Claim[] = [];
  readonly commands: CommandRecord[] = [];
  readonly warnings: string[] = [];
  readonly lost: LostAssertion[] = [];
  /** The claims whose rows are the header's. */
  readonly untagged = new Set<Claim>();
  readonly #byId = new Map<string, Claim[]>();
  readonly standIns = new Set<string>();
  readonly copies: string[] = [];
  readonly sessions: number[] = [];
  /** What the library met: each fault, and the first trouble of the machine. */
  readonly faults: string[] = [];
  trouble: string | undefined;
  hasTests = false;
  /** The test command that has begun and not ended. */
  openTests: Extract<CheckEvent, { type: "tests" }> | undefined;
  skippedTests: string | undefined;
  /** It made more claims than are kept, so one that failed may be among the lost. */
  overflowed = false;
  readonly #used: string[] = [];
  #usedSize = 0;
  readonly #transcript: string[] = [];
  readonly #output: string[] = [];
  #transcriptSize = 0;
  #outputSize = 0;
  #claimsSize = 0;
  #commandsClaimed = 0;
  #explaining: Claim | undefined;

  add(event: CheckEvent): void {
    const explaining = this.#explaining;
    this.#explaining = undefined;
    switch (event.type) {
      case "claim":
        this.#addClaim(event);
        break;
      case "places":
        for (const [id, at] of Object.entries(event.places))
          for (const claim of this.#byId.get(id) ?? []) claim.at = at;
        break;
      case "lost":
        this.addLost(event.lost, this.#byId.get(event.spoils ?? "")?.[0]);
        break;
      case "command":
        this.#addCommand(event);
        if (event.command === this.openTests?.command) this.openTests = undefined;
        break;
      case "tests":
        this.hasTests = true;
        this.openTests = event;
        this.copies.push(event.copy);
        break;
      case "skipped tests":
        this.skippedTests ??= event.reason;
        this.add({ type: "warning", text: `these prove nothing, ${event.reason}` });
        break;
      case "fault":
        if (this.faults.length < MOST_WARNINGS) this.faults.push(event.reason);
        break;
      case "environment":
        this.trouble ??= event.reason;
        break;
      case "output":
        this.#addOutput(event.text, explaining);
        break;
      case "note":
        this.#write(indent(event.text, "# "));
        break;
      case "warning":
        if (this.warnings.length < MOST_WARNINGS) this.warnings.push(excerpt(event.text, LIMITS.lineCharacters));
        this.#write(`warn - ${oneLine(event.text)}\n`);
        break;
      case "stand-in":
        if (!this.standIns.has(event.name)) this.#write(`# stand-in: ${oneLine(event.name)}\n`);
        this.standIns.add(event.name);
        break;
      case "copy":
        this.copies.push(event.root);
        this.#write(`# private copy of the checkout: ${oneLine(event.root)}\n`);
        break;
      case "used":
        this.#usedSize += event.line.length;
        if (this.#usedSize <= LIMITS.outputBytes) this.#used.push(event.line);
        // It says nothing to the reader, so it ends no explanation.
        this.#explaining = explaining;
        break;
      case "lingering":
        this.sessions.push(event.session);
    }
  }

  /** One for a line: a loop may lose the same many times, and a slip may show in several ways. */
  addLost(lost: LostAssertion, spoiled?: Claim): void {
    if (spoiled && !spoiled.ok) spoiled.lost = true;
    const isNew = !this.lost.some((known) => placeOf(known) === placeOf(lost));
    if (isNew && this.lost.length < MOST_WARNINGS) this.lost.push(lost);
  }

  /** What a TypeScript check ran and read. Undefined when there was more than is kept. */
  used(): string[] | undefined {
    return this.#usedSize > LIMITS.outputBytes ? undefined : this.#used;
  }

  transcript(): string {
    return this.#transcript.join("");
  }

  /** What the check printed apart from its claims. */
  output(): string {
    return excerpt(this.#output.join(""), LIMITS.excerptCharacters);
  }

  #addClaim({ ok, text, rows, detail, id, namesRows, files, step }: Extract<CheckEvent, { type: "claim" }>): void {
    this.overflowed ||= this.claims.length >= LIMITS.claimsPerCheck || this.#claimsSize > LIMITS.outputBytes;
    if (this.overflowed) return;
    const commands = Array.from(
      { length: this.commands.length - this.#commandsClaimed },
      (_, index) => this.#commandsClaimed + index,
    );
    this.#commandsClaimed = this.commands.length;
    const marked = readMark(text);
    const claim: Claim = {
      ok,
      ...marked,
      text: detach(excerpt(marked.text, LIMITS.lineCharacters)),
      rows: [...new Set(rows.map(detach))],
    };
    if (detail) claim.detail = detail;
    if (files) claim.files = files;
    if (step) claim.step = step;
    if (commands.length > 0) claim.commands = commands;
    if (!ok && !detail) this.#explaining = claim;
    this.claims.push(claim);
    // The tests of one command share an id.
    if (id && !this.#byId.get(id)?.push(claim)) this.#byId.set(detach(id), [claim]);
    if (namesRows === false) this.untagged.add(claim);
    const line = `${ok ? "ok" : "not ok"} - ${oneLine(markedText(claim))}${rows.length > 0 ? ` [rows: ${oneLine(rows.join(" "))}]` : ""}\n`;
    this.#claimsSize += line.length + (detail?.length ?? 0);
    this.#transcript.push(line, indent(detail ?? "", "    "));
  }

  #addCommand({ command, exit, ms, output }: Extract<CheckEvent, { type: "command" }>): void {
    const ending = describeExit(exit);
    const shown = excerpt(command, LIMITS.lineCharacters);
    if (this.commands.length < MOST_COMMANDS)
      this.commands.push({ command: shown, ending, ms, output: excerpt(output, LIMITS.excerptCharacters) });
    this.#write(`$ ${shown.replaceAll("\n", "\n> ")}\n  ${ending} in ${ms} ms\n`);
    if (this.#transcriptSize <= LIMITS.transcriptBytes) this.#write(indent(output, "  | "));
  }

  /** Comment lines right after a failed claim are its explanation. */
  #addOutput(text: string, explaining: Claim | undefined): void {
    if (this.#outputSize > LIMITS.outputBytes || text.trim() === "") return;
    const comments = (explaining && /^(?:# .*\r?\n){1,200}/.exec(text)?.[0]) ?? "";
    if (explaining && comments) {
      explaining.detail = excerpt(
        `${explaining.detail ? `${explaining.detail}\n` : ""}${comments.replace(/^# /gm, "").trimEnd()}`,
        LIMITS.excerptCharacters,
      );
      if (comments === text) this.#explaining = explaining;
    }
    const marked = indent(text, "  | ");
    this.#outputSize += marked.length;
    const notice = this.#outputSize > LIMITS.outputBytes ? TRUNCATED : "";
    this.#output.push(excerpt(detach(text.slice(comments.length)), LIMITS.excerptCharacters) + notice);
    this.#transcript.push(detach(marked), notice);
  }

  #write(text: string): void {
    if (this.#transcriptSize > LIMITS.transcriptBytes) return;
    this.#transcriptSize += text.length;
    const isFull = this.#transcriptSize > LIMITS.transcriptBytes;
    const notice = `\n[commands truncated at ${megabytes(LIMITS.transcriptBytes)}; the claims go on]\n`;
    this.#transcript.push(isFull ? excerpt(text, LIMITS.excerptCharacters) + notice : text);
  }
}

/** Marks foreign text line by line, so that none of it reads as a claim. */
function indent(text: string, prefix: string): string {
  const body = text.trimEnd();
  const pieces: string[] = [];
  // In pieces: replacing millions of line ends at once takes hundreds of megabytes.
  for (let at = 0; at < body.length; at += 65_536)
    pieces.push(
      body
        .slice(at, at + 65_536)
        .split("\n")
        .join(`\n${prefix}`),
    );
  return body === "" ? "" : `${prefix}${pieces.join("")}\n`;
}

/** A slice keeps the whole chunk that it was cut from alive; a copy does not. */
function detach(text: string): string {
  return Buffer.from(text).toString();
}
