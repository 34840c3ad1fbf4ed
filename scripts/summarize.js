// Reads the tests' TAP. Prints a line for each at the top, each failure in full and each skip by name, then the totals.
import { Parser } from "tap-parser";

const totals = { passed: 0, failed: 0, skipped: 0 };
const top = new Parser();

/** Counts the innermost points, and a parent only when it failed with no failure inside it. */
function watch(parser, path) {
  let inner;
  parser.on("child", (child) => {
    inner = { failedBefore: totals.failed };
    watch(child, [...path, child.name]);
  });
  parser.on("plan", ({ end, comment }) => {
    if (path.length > 0 || end > 0 || !comment) return;
    totals.skipped++;
    console.log(`skip - every test: ${comment}`);
  });
  parser.on("assert", (point) => {
    const name = [...path, point.name].join(" > ");
    const isParent = inner !== undefined && (point.ok || totals.failed > inner.failedBefore);
    inner = undefined;
    if (point.skip || point.todo) {
      totals.skipped++;
      console.log(`skip - ${name}: ${point.skip || point.todo}`);
    } else if (!isParent && point.ok) {
      totals.passed++;
    } else if (!isParent) {
      totals.failed++;
      const { source: _, stack: __, ...diagnosis } = point.diag ?? {};
      console.log(`not ok - ${name}\n${JSON.stringify(diagnosis, null, 2).replaceAll("\\n", "\n")}`);
    }
    if (path.length === 0 && !point.skip)
      console.log(`${point.ok ? "ok" : "not ok"} - ${name} (${Math.round(point.time / 1000)} s)`);
  });
}

watch(top, []);
top.on("complete", ({ ok }) => {
  if (totals.failed === 0 && (!ok || totals.passed + totals.skipped === 0)) totals.failed++;
  console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
  process.exitCode = totals.failed > 0 ? 1 : 0;
});
process.stdin.pipe(top);
