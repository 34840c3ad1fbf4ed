import { createReadStream } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { LIMITS } from "../model/limits.ts";
import { excerpt, plural } from "../model/words.ts";
import type { ReportedTest, TestReport } from "./report.ts";
import type { TapEvent } from "./tap-reader.ts";
import { TapReader } from "./tap-reader.ts";

/** git's test library wrote these lines before it took up TAP, and its early copies still do. */
const GIT_STYLE: [RegExp, string][] = [
  [/^\* {3}(?:ok|FIXED) (\d+): /, "ok $1 - "],
  [/^\* FAIL (\d+): /, "not ok $1 - "],
  [/^\* (?:skip| {2}still broken) (\d+): (.*)/, "ok $1 - $2 # SKIP"],
];
const GIT_STYLE_END = /^\* (?:passed all|failed \d+ among) (?:remaining )?\d+ test\(s\)$/;

export async function readTap(file: string): Promise<TestReport> {
  const reader = new TestsInTap();
  let pending = "";
  for await (const chunk of createReadStream(file, "utf8")) {
    const lines = (pending + chunk).split("\n");
    pending = excerpt(lines.pop() ?? "", 8 * LIMITS.lineCharacters).replaceAll("\n", " ");
    for (const line of lines) reader.take(line);
    if (reader.report.tests.length > LIMITS.claimsPerCheck) return reader.report;
  }
  reader.take(pending);
  return reader.end();
}

class TestsInTap {
  readonly report: TestReport = { tests: [] };
  readonly #tap = new TapReader((event) => this.#hear(event), { isAllTap: true });
  /** The number of the last test at the top level. */
  #number = 0;
  /** The failure that the comments now coming explain. */
  #explained: ReportedTest | undefined;

  take(raw: string): void {
    const line = this.#asTap((raw.includes("\u001b") ? stripVTControlCharacters(raw) : raw).trimEnd());
    if (line.startsWith("Bail out!")) this.#hear({ type: "bail", reason: line.slice("Bail out!".length).trim() });
    else if (this.#tap.take(line)) return;
    this.#tap.flush();
    this.#explain(line);
  }

  end(): TestReport {
    this.#tap.end();
    return this.report;
  }

  #asTap(written: string): string {
    if (GIT_STYLE_END.test(written)) return `1..${this.#number}`;
    const line = written.startsWith("* ")
      ? GIT_STYLE.reduce((text, [from, to]) => text.replace(from, to), written)
      : written.replace(/^\uFEFF/, "");
    const [word, number] = /^(?:not )?ok(?: (\d+))?(?= |$)/.exec(line) ?? [];
    if (word === undefined) return line;
    this.#number = number === undefined ? this.#number + 1 : Number(number);
    // TAP lets a test go without its number.
    return number === undefined ? `${word} ${this.#number}${line.slice(word.length)}` : line;
  }

  #hear(event: TapEvent): void {
    const { report } = this;
    if (event.type === "point") {
      const { name, parents, detail } = event;
      // A slice would keep the whole chunk that it was cut from alive.
      const test: ReportedTest = { name: Buffer.from(name).toString(), parents, state: event.ok ? "passed" : "failed" };
      if (detail) test.detail = excerpt(detail, LIMITS.excerptCharacters);
      report.tests.push(test);
      this.#explained = event.ok || detail ? undefined : test;
    } else if (event.type === "skipped point") {
      report.tests.push({ name: event.text, parents: [], state: "skipped" });
      this.#explained = undefined;
    } else if (event.type === "bail") {
      report.flaw ??= `it bailed out: ${event.reason}`;
    } else if (event.type === "plan") {
      report.flaw ??= flawOfPlan(event);
      this.#explained = undefined;
    } else {
      this.#explain(event.line);
    }
  }

  #explain(line: string): void {
    const test = this.#explained;
    if (!test || line === "" || (test.detail?.length ?? 0) > LIMITS.excerptCharacters) return;
    const text = excerpt(line.replace(/^# ?/, ""), LIMITS.excerptCharacters);
    test.detail = Buffer.from(test.detail ? `${test.detail}\n${text}` : text).toString();
  }
}

function flawOfPlan({ count, points }: Extract<TapEvent, { type: "plan" }>): string | undefined {
  if (count === undefined) return "its TAP has no plan, so it may have been cut short";
  return count === points ? undefined : `it planned ${plural(count, "test")} and reported ${points}`;
}
