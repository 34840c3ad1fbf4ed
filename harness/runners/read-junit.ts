import { createReadStream } from "node:fs";
import { basename } from "node:path";
import type { SaxesTagPlain } from "saxes";
import { SaxesParser } from "saxes";
import { LIMITS, TOO_DEEP } from "../model/limits.ts";
import { messageOf } from "../model/refusal.ts";
import { excerpt } from "../model/words.ts";
import type { ReportedTest, TestReport } from "./report.ts";

const FAILURES = ["failure", "error"];
/** Surefire, Gradle and nextest keep the failed tries of a test in these. */
const RETRIES = ["flakyFailure", "flakyError", "rerunFailure", "rerunError"];
/** GoogleTest and CTest say it in `status` or `result`. */
const NOT_RUN = ["notrun", "disabled", "skipped", "skip", "suppressed", "ignored", "todo", "pending"];
const FAILED = ["fail", "failed", "failure", "error"];
const HOLDS_NO_TEST = { state: "skipped", detail: "it holds no test" } as const;
/** node:test writes a file in which no test ran as a case that passed, under the file's name. */
const SCRIPT_NAME = /^(\/.*|\S+)\.[cm]?[jt]s$/;
const RETRIED = "it failed, and passed only when it was tried again";
/** Runners copy their tests' output into the file with the colour codes that XML forbids. */
const CONTROLS = /[^\P{Cc}\t\n\r]/gu;

/** The cases decide, and never a suite's counts. The parser loads no entity from outside. */
export async function readJunit(files: readonly string[]): Promise<TestReport> {
  const tests = new Map<string, ReportedTest>();
  const add = (key: string, test: ReportedTest): void => void tests.set(key, withEarlier(test, tests.get(key)));
  for (const file of files) {
    try {
      const parser = caseParser(add, () => {
        for (const test of tests.values()) if (test.state === "passed") Object.assign(test, HOLDS_NO_TEST);
      });
      for await (const chunk of createReadStream(file, "utf8")) {
        parser.write(chunk.replace(CONTROLS, ""));
        if (tests.size > LIMITS.claimsPerCheck) return { tests: [...tests.values()] };
      }
      parser.close();
    } catch (error) {
      const flaw = `${basename(file)} is cut off, or is no JUnit XML in UTF-8 (${messageOf(error)})`;
      return { tests: [...tests.values()], flaw };
    }
  }
  return { tests: [...tests.values()] };
}

/** A runner that tries a test again may list it once for each try, and need not mark the tries that failed. */
function withEarlier(test: ReportedTest, earlier: ReportedTest | undefined): ReportedTest {
  if (!earlier) return test;
  const failed = [test, earlier].find(({ state }) => state === "failed");
  if (!failed) return { ...test, state: "skipped", detail: "it is listed twice, as after a retry" };
  const hasPassed = test.state === "passed" || earlier.state === "passed";
  return hasPassed ? { ...failed, detail: `${RETRIED}\n${failed.detail ?? ""}`.trim() } : failed;
}

function caseParser(
  onCase: (key: string, test: ReportedTest) => void,
  onNoPass: () => void,
): Pick<SaxesParser, "write" | "close"> {
  // XML 1.1 allows those codes as character references.
  const parser = new SaxesParser({ xmlns: false, defaultXMLVersion: "1.1", forceXMLVersion: true } as const);
  const open: SaxesTagPlain[] = [];
  let [said, children]: [string, string[]] = ["", []];
  const addText = (text: string): void => {
    const isTrouble = open.some(({ name }) => FAILURES.includes(name) || RETRIES.includes(name));
    if (isTrouble && said.length < LIMITS.excerptCharacters && !said.includes(text.trim()))
      said += `${excerpt(text.trim(), LIMITS.excerptCharacters)}\n`;
  };
  // node:test writes an empty group as a case that passed. Only its closing comments tell that no test did.
  parser.on("comment", (text) => text.trim() === "pass 0" && onNoPass());
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("opentag", (tag) => {
    if (open.length === 0 && !/^testsuites?$/.test(tag.name)) throw new Error(`its root is <${tag.name}>`);
    if (open.length > LIMITS.nesting) throw new Error(TOO_DEEP);
    if (open.at(-1)?.name === "testcase") children.push(tag.name);
    open.push(tag);
    addText(tag.attributes.message ?? "");
  });
  parser.on("closetag", ({ name: element, attributes }) => {
    open.pop();
    // A suite's own failure, as of a set-up, belongs to no case.
    const isOfSuite = FAILURES.includes(element) && /^testsuites?$/.test(open.at(-1)?.name ?? "");
    if (element !== "testcase" && !isOfSuite) return;
    const suites = open.map((tag) => tag.attributes.name ?? "").reverse();
    const { classname = "", name = "", file = "" } = attributes;
    const test = isOfSuite
      ? { name: `the suite ${suites[0]}`.trim(), state: "failed" as const, detail: said.trim() }
      : { name: titleOf(classname, name), ...outcomeOf(attributes, children, said.trim()) };
    if (test.state === "passed" && classname === "test" && SCRIPT_NAME.test(name)) Object.assign(test, HOLDS_NO_TEST);
    const parents = [classname, ...suites].filter((text) => text.includes("["));
    // Through JSON, since a slice would keep the whole chunk that it was cut from alive.
    onCase(JSON.stringify([suites, file, classname, test.name]), JSON.parse(JSON.stringify({ ...test, parents })));
    [said, children] = ["", []];
  });
  return parser;
}

function titleOf(classname: string, name: string): string {
  // node:test gives every case the class "test", and jest-junit repeats the name.
  const isTelling = classname !== "" && classname !== "test" && !name.startsWith(classname);
  return (isTelling ? `${classname} ${name}` : name).trim() || "a test with no name";
}

function outcomeOf(
  { status = "", result = "" }: Record<string, string>,
  children: readonly string[],
  said: string,
): Pick<ReportedTest, "state" | "detail"> {
  const has = (names: readonly string[]): boolean => children.some((name) => names.includes(name));
  const says = (words: readonly string[]): boolean =>
    [status, result].some((word) => words.includes(word.toLowerCase()));
  if (has(FAILURES) || says(FAILED)) return { state: "failed", detail: said || undefined };
  if (has(RETRIES)) return { state: "failed", detail: `${RETRIED}\n${said}`.trim() };
  return { state: has(["skipped"]) || says(NOT_RUN) ? "skipped" : "passed" };
}
