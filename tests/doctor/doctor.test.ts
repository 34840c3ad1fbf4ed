import { execFileSync } from "node:child_process";
import { chmodSync, utimesSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { logbook, suiteOf } from "../support/verify.ts";

t.test("it reports the checkout and writes nothing, git's index included", async (t) => {
  const product = logbook(t);
  product.write({ "new file ": "" });
  // git would refresh the index for a file whose time has changed.
  utimesSync(join(product.dir, "bin/add"), 1, 1);
  const everything = () => execFileSync("find", [product.base, "-printf", "%p %T@ %s\n"], { encoding: "utf8" });
  const before = everything();
  const doctor = await product.verify("doctor");
  t.equal(everything(), before);
  t.equal(doctor.status, 0);
  t.equal(doctor.lines.at(-1), "# doctor: worth driving");
  t.same(
    doctor.lines.slice(0, -1).filter((line) => !/^(ok|warn) - /.test(line)),
    [],
  );
  for (const expected of [
    "is the primary checkout",
    `commit ${product.git("rev-parse", "HEAD")} (main)`,
    "warn - 1 uncommitted path: new file \n",
  ]) {
    t.match(doctor.stdout, expected);
  }

  product.git("worktree", "add", "--quiet", "--detach", join(product.base, "linked"));
  t.match(
    (await product.verify("doctor", "--suite", join(product.base, "linked"))).stdout,
    /is a linked worktree\nok - commit \w+ \(detached\)/,
  );
});

t.test("it names what will skip, without running a check", async (t) => {
  const typed = `throw new Error("never loaded");
    // feature({ needs: ["in-a-comment"] })
    export default feature({ timeoutSec: 5, needs: ['git', /* and */ "no-such-tool",\n "bin/gone"] }, async () => {});`;
  const product = suiteOf(
    t,
    { "shell.sh": "#!/bin/bash\n# needs: no-such-tool mail\nexit 1", "typed.ts": typed },
    { files: { "stand-ins/mail": "#!/bin/sh\n" } },
  );
  const doctor = await product.verify("doctor");
  t.same(
    doctor.lines.filter((line) => line.includes("will skip")),
    [
      "warn - no-such-tool is missing, so these will skip: shell, typed",
      "warn - bin/gone is missing, so these will skip: typed",
    ],
  );
  t.match(doctor, { status: 0, stdout: /is a plain folder.*no executable file matches bin\/\*\*/s });
});

t.test("it rejects a suite whose files do not pair up, and a temp folder that cannot hold a home", async (t) => {
  const files = {
    "verification/one.verify.ts": "",
    "verification/orphan.verify.sh": "",
    "features/lonely.md": "",
    "features/README.md": "",
    "features/.#one.md": "",
  };
  const doctor = await suiteOf(t, { "one.sh": "" }, { files }).verifyWith(
    { env: { TMPDIR: "/no/such/folder" } },
    "doctor",
  );
  t.match(
    doctor.lines.filter((line) => line.startsWith("not ok")),
    [
      /orphan.verify.sh has no feature file/,
      /one has two checks/,
      /lonely.md has no check/,
      /feature:lonely has no row/,
      /\/no\/such\/folder cannot hold a home/,
    ],
  );
  t.same([doctor.status, doctor.lines.at(-1)], [1, "# doctor: not worth driving, 5 problem(s)"]);
});

t.test("a profile of the user's adds defaults and checks, and one that throws is a problem", async (t) => {
  const profile = (doctor) => `import type { Profile } from "verify-ledger";
    export default { name: "mine", defaults: { home: { env: "MY_HOME" } }, doctor: () => { ${doctor} } } satisfies Profile;`;
  const files = { "profile.ts": profile('return [{ level: "warn", text: "from the profile" }];') };
  const product = suiteOf(
    t,
    { "one.sh": '[ -d "$MY_HOME" ] && echo "ok - yes"' },
    { config: { profile: "./profile.ts" }, files },
  );
  t.match(await product.verify("run"), { status: 0, stdout: /^warn - from the profile$/m });
  product.write({ "profile.ts": profile('throw new Error("could not look");') });
  t.match(await product.verify("doctor"), { status: 1, stdout: /^not ok - could not look$/m });
});

t.test("a stand-in that is not executable would let the real program run", async (t) => {
  const product = suiteOf(
    t,
    { "one.sh": "" },
    { files: { "stand-ins/mail": "#!/bin/sh\n", "stand-ins/README.md": "Notes" } },
  );
  chmodSync(join(product.dir, "stand-ins/mail"), 0o644);
  t.match(await product.verify("doctor"), { status: 1, stdout: /stand-ins\/mail is not executable.*1 problem/s });
});
