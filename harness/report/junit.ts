import { type FeatureResult, isFailure, type RunResult, tally } from "../model/result.ts";
import { oneLine } from "../model/words.ts";
import { escapeMarkup } from "./escape.ts";
import { countLines, featureLines, gateLine } from "./plain.ts";
import { explainWithPlace, problemsOf, whyUnfinished } from "./summary.ts";

type Attributes = Record<string, string | number>;

/** One test case a feature, so that the counts are those of the `verification:` line. */
export function renderJunit(result: RunResult): string {
  const { features, checkout, verdict } = result;
  const { failed, skipped } = tally(features);
  const errors = features.filter(({ outcome }) => outcome === "error").length;
  const counts = { tests: features.length, failures: failed - errors, errors, skipped, time: result.ms / 1000 };
  const unfinished = whyUnfinished(result);
  const properties = Object.entries({ commit: checkout.commit ?? "", state: result.state, ...verdict.counts });
  const remarks = [...result.missedGates.map(gateLine), ...countLines(result)];
  if (unfinished) remarks.unshift(unfinished);
  const suites = [
    parent("testsuite", { name: "features", ...counts, timestamp: result.startedAt.slice(0, 19) }, [
      parent(
        "properties",
        {},
        properties.map(([name, value]) => leaf("property", { name, value })),
      ),
      ...features.map(testCase),
      leaf("system-out", {}, remarks.join("\n")),
    ]),
  ];
  // An interrupt between two features fails neither, and JUnit has no other way to say that the run is not good.
  const extra = unfinished !== undefined && failed === 0 ? 1 : 0;
  if (extra) {
    const error = leaf("error", { message: unfinished ?? "", type: "interrupted" });
    const attributes = { name: "run", tests: 1, failures: 0, errors: 1, skipped: 0 };
    suites.push(
      parent("testsuite", attributes, [parent("testcase", { name: "the run ends", classname: "run" }, [error])]),
    );
  }
  const totals = { name: "verify", ...counts, tests: counts.tests + extra, errors: errors + extra };
  return `<?xml version="1.0" encoding="UTF-8"?>\n${parent("testsuites", totals, suites)}\n`;
}

function testCase(feature: FeatureResult): string {
  const { name, grade, check, ms, outcome, skip } = feature;
  const problems = problemsOf(feature);
  const body = problems
    .map((problem) => `not ok - ${problem.text}\n${explainWithPlace(problem, feature)}`.trimEnd())
    .join("\n\n");
  const failure = { message: problems[0]?.text ?? "", type: outcome };
  return parent("testcase", { name, classname: grade, file: check, time: ms / 1000 }, [
    ...(isFailure(feature) ? [leaf(outcome === "error" ? "error" : "failure", failure, body)] : []),
    ...(outcome === "skipped" ? [leaf("skipped", { message: skip?.reason ?? "" })] : []),
    leaf("system-out", {}, featureLines(feature).join("\n").trim()),
  ]);
}

function parent(name: string, attributes: Attributes, children: readonly string[]): string {
  return [`${opening(name, attributes)}>`, ...children, `</${name}>`].join("\n");
}

function leaf(name: string, attributes: Attributes, text = ""): string {
  return opening(name, attributes) + (text === "" ? "/>" : `>${escapeMarkup(text)}</${name}>`);
}

function opening(name: string, attributes: Attributes): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escapeMarkup(oneLine(`${value}`))}"`);
  return `<${name}${written.join("")}`;
}
