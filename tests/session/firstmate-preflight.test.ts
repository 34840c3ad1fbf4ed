import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import t from "tap";
import { preflight } from "../../harness/firstmate/session/preflight.ts";
import { readScript } from "../../harness/session/rehearsal/script.ts";
import { FIRSTMATE, ROOT, withFirstmate, workspace } from "../support/verify.ts";

function findingsOf({ dir, env }, path = env.PATH) {
  const view: any = {
    root: dir,
    run: async ([program, ...args]) => {
      const { status, stdout, stderr } = spawnSync(program, args, { env: { ...env, PATH: path }, encoding: "utf8" });
      return { exit: { kind: "exited", status }, output: stdout + stderr };
    },
  };
  return preflight(view).then((findings) => findings.map(({ level, text }) => `${level} - ${text}`));
}

const CASES: [string, RegExp[]][] = [
  ['[ "$FM_BOOTSTRAP_DETECT_ONLY $#" = "1 0" ]', [/^ok - /]],
  ["echo 'BOOTSTRAP_INFO: MISSING: nothing'", [/^ok - /]],
  [
    "echo 'MISSING: a (install: get a (now))'; echo NEEDS_GH_AUTH",
    [/^not ok .* a, .*: get a \(now\)$/, /^not ok .*GH_TOKEN.*env\.pass/],
  ],
  ["echo 'MISSING_MANUAL: b (instructions: see b)'", [/^not ok .* b, .*: see b$/]],
  ["echo 'MISSING: c'", [/^not ok .* c, /]],
  ["echo 'BACKEND_INVALID: d'", [/^not ok .*BACKEND_INVALID: d/]],
  ["echo 'TANGLE: on a branch'", [/^warn .*on a branch/]],
  ["echo oops; exit 3", [/^not ok .*could not run.*oops/]],
];

t.test("each line of the bootstrap has its finding", async (t) => {
  for (const [body, expected] of CASES) {
    const findings = await findingsOf(workspace(t, { "bin/fm-bootstrap.sh": body }));
    t.match(findings, Object.assign({ length: expected.length }, expected), body);
  }
  t.match(await findingsOf(workspace(t)), [/^warn .*has no bin\/fm-bootstrap.sh/], "there is no bootstrap");
});

t.test("real firstmate is content with a rehearsal's stand-ins, and with no fewer", withFirstmate, async (t) => {
  const product = workspace(t);
  product.git("clone", "--quiet", FIRSTMATE, ".");
  const { standIns } = readScript(join(ROOT, "traces/rehearsals/shared/crew.json"), ROOT);
  const tools = join(product.base, "tools");
  mkdirSync(tools);
  for (const [name, file] of Object.entries(standIns)) symlinkSync(file, join(tools, name));
  const path = [tools, join(ROOT, "node_modules/.bin"), product.env.PATH].join(delimiter);
  t.same(await findingsOf(product, path), ["ok - firstmate's bootstrap finds nothing missing"]);

  product.write({ "../old/gh": "#!/bin/sh\nexit 1\n", "../old/gh-axi": "#!/bin/sh\necho 0.0.1\n" });
  const findings = await findingsOf(product, join(product.base, "old") + delimiter + path);
  t.match(findings, { length: 2, 0: /^not ok .*npm install -g gh-axi/, 1: /^not ok .*GH_TOKEN/ });
  t.equal(product.git("status", "--porcelain", "--ignored"), "", "it only detects");
});
