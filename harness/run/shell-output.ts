import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { CheckEvent } from "../model/check.ts";
import { readEvents } from "../model/event-file.ts";
import { LIMITS } from "../model/limits.ts";
import type { FileRead } from "../model/result.ts";
import { endsOf } from "../runners/ends.ts";
import { Capture } from "../sandbox/capture.ts";
import type { Line } from "./claim-lines.ts";
import type { Job } from "./job.ts";

const MOST_COMPLAINTS = 200;

/** Passes on what a shell check prints, and keeps what its ending is judged by. */
export class ShellOutput {
  claims = 0;
  failures = 0;
  skippedPoints = 0;
  readonly texts: string[] = [];
  readonly plans: Extract<Line, { type: "plan" }>[] = [];
  readonly complaints = new Set<string>();
  readonly printedFailures = new Map<string, string>();
  /** The library has given a reason why the check fails. */
  hasFault = false;
  readonly #servers: { command: string; output: string; began: number }[] = [];
  bail?: string;
  skipReason?: string;
  /** The library's `skip` was called, perhaps in a subshell that could not end the check. */
  skipped = false;
  /** What the machine kept the library from doing. */
  trouble?: string;
  /** The library's name for the claim that comes next. */
  #claimId?: string;

  constructor(private readonly job: Job) {}

  hear(line: Line): void {
    const { emit } = this.job;
    switch (line.type) {
      case "claim":
        this.#claim(line);
        break;
      case "complaint":
        if (this.complaints.size < MOST_COMPLAINTS) this.complaints.add(line.text);
        emit({ type: "output", text: `${line.text}\n` });
        break;
      case "skipped point":
        this.skippedPoints++;
        this.skipReason ??= line.text;
        emit({ type: "warning", text: `a skipped test proves nothing: ${line.text}` });
        break;
      case "plan":
        if (this.plans.length < LIMITS.claimsPerCheck) this.plans.push(line);
        break;
      case "bail":
        this.bail ??= line.reason;
        break;
      case "skip":
        this.skipReason = line.reason;
        break;
      case "warning":
        emit(line);
        break;
      case "text":
        emit({ type: "output", text: line.text });
        break;
      case "library":
        this.#fromLibrary(line.verb, line.rest);
    }
  }

  #claim({ ok, text, rows, comment, detail }: Extract<Line, { type: "claim" }>): void {
    const { emit, feature } = this.job;
    // A comment that quotes a failure explains one that is already counted.
    if (comment && this.failures > 0) {
      emit({ type: "output", text: comment });
      return;
    }
    if (++this.claims <= LIMITS.claimsPerCheck) this.texts.push(Buffer.from(text.slice(0, 500)).toString());
    if (!ok) this.failures++;
    if (!ok && this.#claimId === undefined && this.printedFailures.size < MOST_COMPLAINTS) {
      this.#claimId = `printed.${this.claims}`;
      this.printedFailures.set(this.#claimId, text);
    }
    const namesRows = rows.length > 0;
    emit({
      type: "claim",
      ok,
      text,
      rows: namesRows ? rows : feature.proves,
      namesRows,
      detail,
      id: this.#claimId,
      files: this.#filesRead(),
    });
    this.#claimId = undefined;
  }

  /** The library leaves a path, whether `read` stopped before the end, and a text for each. */
  #filesRead(): FileRead[] | undefined {
    const file = join(this.job.sandbox.paths.dir, `${this.#claimId}.read`);
    if (!/^output[.\d]+$/.test(this.#claimId ?? "") || !existsSync(file)) return undefined;
    return [...readFileSync(file, "utf8").matchAll(/([^\0]*)\0(\d+)\0([^\0]*)\0/g)].flatMap(
      ([, path = "", status, text = ""]) => {
        const isCut = status === "0" || undefined;
        return isCut && Buffer.byteLength(text) < LIMITS.shownFileBytes ? [] : [{ path, text, isCut }];
      },
    );
  }

  #fromLibrary(verb: string, rest: string): void {
    if (verb === "claim") this.#claimId = rest;
    if (verb === "skip") Object.assign(this, { skipped: true, skipReason: rest });
    if (verb === "environment") this.trouble ??= rest;
    if (verb === "stand-in") this.job.emit({ type: "stand-in", name: rest });
    if (verb === "command") this.#command(rest);
    const [, name = "", id, command = ""] = /^((output[.\d]+?)(?:\.after)?)(?: (.*))?$/s.exec(rest) ?? [];
    const file = join(this.job.sandbox.paths.dir, name);
    if (verb === "began" && id) this.job.emit({ type: "began", command, output: file });
    if (verb === "events" && id) for (const event of readEvents(file)) this.#fromAssistant(event, id);
  }

  #fromAssistant(event: CheckEvent, id: string): void {
    const { emit, feature } = this.job;
    if (event.type === "fault") this.hasFault = true;
    if (event.type === "server") this.#servers.push({ ...event, began: performance.now() });
    if (event.type === "claim") this.claims++;
    if (event.type === "claim" && !event.ok) this.failures++;
    emit(event.type === "claim" ? { ...event, id, rows: event.rows.length > 0 ? event.rows : feature.proves } : event);
  }

  /** Puts what the servers printed in the transcript, once the check has ended. */
  endServers(): void {
    for (const { command, output, began } of this.#servers) {
      const ms = Math.round(performance.now() - began);
      this.job.emit({ type: "command", command, exit: { kind: "stopped" }, ms, output: endsOf(output) });
    }
  }

  /** The library's `run` leaves the output in a file, and tells us its name, whether it is whole, the status and two times. */
  #command(told: string): void {
    const { emit } = this.job;
    const [, name, copied, status, began = "", ended = "", command = ""] =
      /^(output[.\d]+) (whole|cut) (\d+) (\S+) (\S+) (.*)$/s.exec(told) ?? [];
    const file = join(this.job.sandbox.paths.dir, name ?? "");
    const stat = statSync(file, { throwIfNoEntry: false });
    if (copied === "cut" && (stat?.size ?? 0) < LIMITS.outputBytes / 2)
      this.trouble ??= `the output of a command could not be kept; is the disk full? The command: ${command}`;
    if (!stat?.isFile() || stat.size > 2 * LIMITS.outputBytes) {
      emit({ type: "note", text: `the output of a command is lost: ${told}` });
      return;
    }
    const output = new Capture();
    output.add(readFileSync(file));
    const seconds = (time: string): number => Number(time.replace(",", "."));
    const ms = Math.round((seconds(ended) - seconds(began)) * 1000) || 0;
    emit({ type: "command", command, exit: { kind: "exited", status: Number(status) }, ms, output: output.text() });
    rmSync(file);
  }
}
