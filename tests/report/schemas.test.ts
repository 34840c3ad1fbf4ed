import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Ajv } from "ajv";
import t from "tap";
import { globSync } from "tinyglobby";
import { ROOT, tempDir } from "../support/verify.ts";
import { mixedSuite, sessionSuite } from "./support.ts";

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** With `closed`, a key that the schema does not describe is a fault too. */
function faultsBy(name, { closed = false } = {}) {
  const text = readFileSync(join(ROOT, `schemas/${name}.schema.json`), "utf8");
  const schema = JSON.parse(text, (_, value) =>
    closed && value?.type === "object" ? { additionalProperties: false, ...value } : value,
  );
  const validate = new Ajv({ strict: true }).compile(schema);
  return (value) => (validate(value) ? [] : validate.errors);
}

t.test("the committed schemas are what `node scripts/schemas.js` writes", async (t) => {
  const fresh = tempDir(t);
  await promisify(execFile)(process.execPath, [join(ROOT, "scripts/schemas.js"), fresh]);
  t.same(readdirSync(join(ROOT, "schemas")), readdirSync(fresh));
  for (const name of readdirSync(fresh)) t.strictSame(readJson(ROOT, "schemas", name), readJson(fresh, name), name);
});

t.test("real results fit their schema", async (t) => {
  const faults = faultsBy("result", { closed: true });
  const product = mixedSuite(t);
  const [shard, session] = await Promise.all([
    product.verify("run", "--shard", "1/1", "--repeat", "2", "--no-skips"),
    sessionSuite(t).verifyWith({ env: { VERIFY_REAL_SESSION: "1" } }, "run"),
  ]);
  t.ok(session.feature("talk").session);
  for (const run of [shard, session, await product.verify("merge", shard.evidence)]) t.same(faults(run.result()), []);
  t.match(faults({ ...shard.result(), features: [{ ...shard.feature("good"), outcome: "fine" }] }), [
    { keyword: "enum" },
  ]);
});

t.test("the bundled configs and traces fit theirs, and mistakes do not", async (t) => {
  const bundled = {
    config: ["verify.config.json", "examples/*/verify.config.json"],
    trace: ["traces/*.json", "examples/*/*/traces/*.json"],
  };
  for (const [name, globs] of Object.entries(bundled)) {
    const [faults, files] = [faultsBy(name), globSync(globs, { cwd: ROOT })];
    t.ok(files.length > 0);
    for (const file of files) t.same(faults(readJson(ROOT, file)), [], file);
  }
  t.match(faultsBy("config")({ timeout: 5 }), [{ keyword: "additionalProperties" }]);
  t.match(faultsBy("config")({ timeoutSec: 0 }), [{ keyword: "exclusiveMinimum" }]);
  t.match(faultsBy("trace")({ feature: "a", steps: [{ say: "hello", budgetSec: 1 }] }), [{ keyword: "required" }]);
});
