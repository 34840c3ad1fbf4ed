import { existsSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { COMMANDS } from "../../harness/cli/catalog.ts";
import { logbook, ROOT, suiteOf, workspace } from "../support/verify.ts";

const refusal = (stderr) => ({ status: 2, stdout: /^$/, stderr });

t.test("every command has --help and --explain, with no suite at hand", async (t) => {
  const nowhere = workspace(t);
  for (const name of COMMANDS.keys()) {
    const [help, explain] = await Promise.all([nowhere.verify(name, "--help"), nowhere.verify(name, "--explain")]);
    t.match(help, { status: 0, stdout: `Usage: verify ${name}` }, `${name} --help`);
    t.match(
      explain,
      { status: 0, stdout: /\nExit status:\n {2}0 .*\n(.*\n)* {2}2 /, stderr: /^$/ },
      `${name} --explain`,
    );
  }
});

t.test("a mistake names the nearest known word, with no stack trace and nothing written", async (t) => {
  const product = logbook(t);
  const mistakes = [
    [["docter"], /did you mean "doctor"/],
    [["run", "note"], /unknown feature "note"; did you mean "notes"\? Known: assistant, notes, search, tidying/],
    [["run", "--failfast"], /unknown flag "--failfast"; did you mean "--fail-fast"/],
    [["run", "--jobs", "0"], /whole number from 1/],
    [["run", "--timeout", "soon"], /number of seconds/],
    [["run", "--min-proven", "120%"], /up to 100%/],
    [["run", "--archive", "no/such/folder.tgz"], /cannot write/],
    [["run", "--checkout", ""], /is not a folder/],
    [["run", "--suite", "verify"], /has no verify.config.json; the nearest is in/],
    [["status", "serach"], /did you mean "search"/],
    [["mark", "add", "borken", "--ref", "#1"], /did you mean "broken"/],
    [["check", "--fix"], /--fix and --ref go together/],
    [["list", "extra"], /too many arguments/],
    [[], /name a command/],
  ] as const;
  for (const [args, cause] of mistakes) {
    const run = await product.verify(...args);
    t.match(run, refusal(cause), args.join(" "));
    t.notMatch(run.stderr, /^\s+at /m);
  }
  t.notOk(existsSync(product.evidenceRoot));
  t.match(await suiteOf(t, {}).verify("run"), refusal(/no feature to run/));
});

t.test("the config as people type it", async (t) => {
  const product = suiteOf(t, { "one.sh": "" });
  const listWith = (text) => {
    product.write({ "verify.config.json": text });
    return product.verify("list");
  };
  t.same((await listWith('\uFEFF{\r\n  // ours\r\n  "timeoutSec": 5,\r\n}\r\n')).lines, ["one"]);
  t.match(await listWith('{ "timeout": 5 }'), refusal(/unknown key "timeout"; did you mean "timeoutSec"/));
  t.match(await listWith('{ "home": { "dir": [] } }'), refusal(/in "home": unknown key "dir"; did you mean "dirs"/));
  t.match(await listWith('{ "timeoutSec": "5" }'), refusal(/"timeoutSec": expected a number, found "5"/));
  t.match(await listWith('{ "holes": "ignore" }'), refusal(/expected "refuse" or "count"/));
  t.match(await listWith('{ "home": { "dirs": ["../out"] } }'), refusal(/relative path without/));
  t.match(await listWith('{ "profile": "firstmat" }'), refusal(/did you mean "firstmate"/));
  t.match(
    await listWith('{\n"suite": "."\n"holes": "count" }'),
    refusal(/verify.config.json:3: not valid JSON: comma expected/),
  );
  t.match(await listWith('{ "proof": "session",\n"proof": "drive" }'), refusal(/:2: the key "proof" is given twice/));
});

t.test("finding the suite and the checkout", async (t) => {
  const product = logbook(t);
  const other = logbook(t);
  const checkoutOf = async (options, ...args) =>
    /^ok - checkout: (.*) is /m.exec((await product.verifyWith(options, ...args)).stdout)?.[1];
  t.equal(await checkoutOf({ cwd: join(product.dir, "verify/features") }, "doctor"), product.dir);
  t.equal(await checkoutOf({ cwd: "/" }, "--suite", product.dir, "doctor"), product.dir);
  t.equal(await checkoutOf({ env: { VERIFY_CHECKOUT: other.dir } }, "doctor"), other.dir);
  t.equal(await checkoutOf({ env: { VERIFY_CHECKOUT: other.dir } }, "doctor", "--checkout", "."), product.dir);
  t.match(
    await product.verifyWith({ cwd: ROOT }, "run"),
    refusal(/not a firstmate checkout.*--checkout.*examples\/logbook/s),
  );
  t.match(await workspace(t).verify("run"), refusal(/verify init/));
});
