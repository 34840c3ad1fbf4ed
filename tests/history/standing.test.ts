import t from "tap";
import { currentResults, failureBehind, standingFailures, standingOf } from "../../harness/history/standing.ts";

const RESULTS = {
  pass: { outcome: "passed" },
  fail: { outcome: "failed" },
  flaky: { outcome: "flaky" },
  skip: { outcome: "skipped" },
  error: { outcome: "error" },
  rehearsed: { outcome: "passed", grade: "rehearsal" },
  misrehearsed: { outcome: "failed", grade: "rehearsal" },
  steady: { outcome: "passed", attempts: { of: 3 } },
  twice: { outcome: "passed", attempts: { of: 2 } },
  lucky: { outcome: "passed", failedBefore: "an-earlier-run" },
  spoiled: { outcome: "passed", changedUnder: ["bin/a"] },
  hurried: { outcome: "failed", inputs: { timeoutSec: 1 } },
};
const resultOf = (word) => ({ name: "a", grade: "drive", claims: [], ...RESULTS[word] });

/**
 * Folders from words, the oldest first. A word is a result of `a`, or a kind of folder, and may have marks after a colon:
 * `old` is outdated, `cut` was interrupted, `long` began before all the others, and `b` is of the other feature.
 */
function foldersOf(history, opened: string[] = []) {
  const folders = history.split(" ").map((word, at) => {
    const [kind, ...marks] = word.split(":");
    const result = { ...resultOf(kind), name: marks.includes("b") ? "b" : "a" };
    const dir = `/runs/${at}`;
    const startedAt = new Date(marks.includes("long") ? 0 : at * 10 + 1).toISOString();
    const run = {
      dir,
      result: { state: marks.includes("cut") ? "interrupted" : "finished", startedAt, features: [result] },
    };
    const changes = marks.includes("old") || result.changedUnder ? [{ kind: "code" }] : [];
    const content = {
      damaged: { kind: "damaged", why: kind, features: [result.name] },
      wrecked: { kind: "damaged", why: kind },
      foreign: { kind: "foreign", why: kind },
      empty: { kind: "no run" },
    }[kind] ?? { kind: "run", run, changesOf: () => changes };
    return {
      dir,
      endedMs: at * 10 + 5,
      foreign: kind === "foreign" ? kind : undefined,
      outcomes: kind === "wrecked" ? undefined : () => new Map(kind === "empty" ? [] : [[result.name, result]]),
      open() {
        opened.push(dir);
        return content;
      },
    };
  });
  return folders.reverse();
}

t.test("what stands for a feature", async (t) => {
  // The history, its current outcome, and whether a failure stands.
  for (const [history, outcome, isFailed] of [
    ["pass", "passed", false],
    ["pass fail", "failed", true],
    ["fail pass:b empty", "failed", true],
    ["fail:old", undefined, true],
    ["fail:old pass", "passed", false],
    ["pass pass:old", undefined, false],
    ["pass fail:old", undefined, true],
    ["pass skip", "passed", false],
    ["fail skip", "failed", true],
    ["pass:old skip", "skipped", false],
    ["pass error", "passed", true],
    ["error:old skip", "skipped", false],
    ["fail rehearsed", "failed", true],
    ["pass misrehearsed", "passed", true],
    ["misrehearsed:old rehearsed", "passed", false],
    ["lucky", "flaky", true],
    ["lucky:old", undefined, false],
    ["lucky steady", "passed", false],
    ["fail pass:long", "flaky", true],
    ["fail:old pass:long", "passed", false],
    ["fail steady:long", "passed", false],
    ["pass:cut", undefined, false],
    ["fail pass:cut", "failed", true],
    ["pass fail:cut", "failed", true],
    ["pass error:cut", "passed", false],
    ["spoiled", undefined, false],
    ["fail spoiled", "failed", true],
    ["fail:old spoiled", undefined, false],
    ["pass damaged", undefined, false],
    ["pass wrecked", undefined, false],
    ["pass damaged skip", "skipped", false],
    ["pass damaged:b", "passed", false],
    ["damaged pass", "passed", false],
    ["fail foreign", "failed", true],
  ]) {
    const standing = standingOf(["a"], foldersOf(history));
    t.same([currentResults(standing)[0]?.outcome, standingFailures(standing).length > 0], [outcome, isFailed], history);
  }
});

t.test("which folders are named as left out, and what they hide", async (t) => {
  for (const [history, named] of Object.entries({
    "pass pass:b damaged": [["/runs/2", "a"]],
    "pass pass:b wrecked": [["/runs/2", "a", "b"]],
    "pass wrecked pass:b": [["/runs/1", "a"]],
    "pass damaged skip": [["/runs/1"]],
    "wrecked pass pass:b": [],
    "foreign pass pass:b": [["/runs/0"]],
  })) {
    const { leftOut } = standingOf(["a", "b"], foldersOf(history));
    t.same(
      leftOut.map(({ dir, hides }) => [dir, ...hides]),
      named,
      history,
    );
  }
});

t.test("only a folder that may have a say is opened", async (t) => {
  const opened = [];
  standingOf(["a", "b"], foldersOf("fail pass:b pass skip empty skip", opened));
  t.same(opened, ["/runs/5", "/runs/2", "/runs/1"]);
});

t.test("the failure by which a new pass is flaky", async (t) => {
  for (const [history, next, behind] of [
    ["fail", "pass", "0"],
    ["flaky", "pass", "0"],
    ["fail skip", "pass", "0"],
    ["fail error", "twice", "0"],
    ["fail spoiled", "pass", "0"],
    ["lucky", "pass", "an-earlier-run"],
    ["fail", "steady", undefined],
    ["fail", "fail", undefined],
    ["fail:old", "pass", undefined],
    ["error", "pass", undefined],
    ["misrehearsed", "pass", undefined],
    ["hurried", "pass", undefined],
  ]) {
    const earlier = standingOf(["a"], foldersOf(history)).results.get("a");
    t.equal(failureBehind(resultOf(next), earlier), behind, `${history}, then ${next}`);
  }
});
