import { readdirSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { offline, withAgents } from "../support/agents.ts";
import { FIRSTMATE, ROOT, withFirstmate, workspace } from "../support/verify.ts";

t.setTimeout(3_600_000);
const options = { skip: withFirstmate.skip || withAgents.skip };
const traces = readdirSync(join(ROOT, "traces")).filter((name) => name.endsWith(".json"));

/** A clone that the user who runs the rehearsal can own. */
function firstmate(t) {
  const product = workspace(t);
  product.git("clone", "--quiet", FIRSTMATE, ".");
  product.git("config", "--global", "safe.directory", "*");
  return product;
}

for (const name of traces.map((file) => file.replace(".json", ""))) {
  t.test(`${name} passes its rehearsal on real firstmate`, options, async (t) => {
    const product = firstmate(t);
    const run = await product.verifyWith(offline(product, { unprivileged: true }), "run", name, "--rehearse");
    t.match(
      run.feature(name),
      { outcome: "passed", grade: "rehearsal", warnings: { length: 0 } },
      run.stdout + run.stderr,
    );
    t.notMatch(run.kept(`${name}/transcript.txt`), "was never played");
    t.match(run.stdout, /^proven 0 of /m);
  });
}

const asRoot = { skip: options.skip || (process.getuid?.() !== 0 && "the tests do not run as root") };
t.test("as root a rehearsal skips, and says why", asRoot, async (t) => {
  const product = firstmate(t);
  const run = await product.verifyWith(offline(product), "run", "register-project", "--rehearse");
  t.match(run.feature("register-project"), { outcome: "skipped", skip: { reason: "claude refuses to root" } });
});
