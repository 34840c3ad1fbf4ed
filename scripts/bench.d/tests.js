// What `tests` adds to a test command, and what reading a huge report takes.
import { RUNNERS } from "./runners.js";
import { base, prepare, race, timeWithMemory, write } from "./timing.js";

const COUNT = 50_000;

function suiteWith(line) {
  const suite = prepare(RUNNERS["verify, shell"], 1, 1);
  write(suite.cwd, { "verification/c0.verify.sh": `. "$VERIFY_LIB"\ncd "$VERIFY_ROOT"\n${line}\n` });
  return suite;
}

export function withTests() {
  const tap = "printf '1..1\\nok 1 - a\\n'";
  const [bare, through] = race([suiteWith(tap), suiteWith(`tests ${tap}`)], 11);
  console.log(`\ntests adds ${Math.round(through.ms - bare.ms)} ms to its command`);

  const name = (index) => `the test number ${index} has a name of an ordinary length`;
  const each = (line) => Array.from({ length: COUNT }, (_, index) => line(index + 1)).join("\n");
  write(base, {
    "huge.tap": `1..${COUNT}\n${each((index) => `ok ${index} - ${name(index)}`)}\n`,
    "huge.xml": `<testsuite>${each((index) => `<testcase classname="c" name="${name(index)}"/>`)}</testsuite>`,
  });
  const lines = { TAP: `tests cat '${base}/huge.tap'`, JUnit: `tests --junit out.xml cp '${base}/huge.xml' out.xml` };
  for (const [format, line] of Object.entries(lines)) {
    const { ms, peakMb } = timeWithMemory(suiteWith(line).cwd, "run");
    console.log(`a run with ${COUNT} tests in ${format}: ${Math.round(ms)} ms, in ${peakMb} MB`);
  }
}
