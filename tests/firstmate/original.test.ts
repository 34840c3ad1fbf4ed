import { join } from "node:path";
import t from "tap";
import { firstmateFindings } from "../../harness/firstmate/profile.ts";
import { HEADER, row, workspace, writeFiles } from "../support/verify.ts";

const SKILL = ".agents/skills/verify-firstmate";
const LIBRARY = `set -u
VERIFY_ROOT=$(cd "$(dirname "\${BASH_SOURCE[0]}")/../.." && pwd)
ok() { echo "ok - $1"; }
verify_keep() { mkdir -p "$VERIFY_ARTIFACT_DIR/$NAME" && cp "$2" "$VERIFY_ARTIFACT_DIR/$NAME/$1"; }
`;
const SOURCE = '#!/usr/bin/env bash\n. "$(dirname "$0")/lib.sh"\n';
const RECORDED = `${"a".repeat(40)} held through step 1, health clean; /tmp/somewhere`;
const TRACE = {
  feature: "ship",
  proves: { "fm-b": 1 },
  steps: [{ say: "ahoy", until: "tasks.count>=1", budgetSec: 5 }],
};

function original(t, more = {}) {
  return workspace(t, {
    "README.md": "## Features\n\n- **One**\n- **Two**\n\n## Next\n\n- other\n",
    "AGENTS.md": "## 1. Start\n\n## 2. Work\n",
    "bin/fm-a.sh": "#!/bin/sh\necho a\n",
    "bin/fm-b.sh": "#!/bin/sh\n",
    "bin/fm-unlisted.sh": "#!/bin/sh\n",
    "bin/backends/tmux.sh": "# sourced\n",
    "tests/verification/coverage.tsv":
      "script\tkind\nfm-a.sh\tentry\nfm-b.sh\tentry\nbackends/tmux.sh\tentry\nfm-x-lib.sh\tlibrary\n",
    "tests/verification/lib.sh": LIBRARY,
    "tests/verification/session-lib.sh": '[ "${VERIFY_REAL_SESSION:-}" = 1 ] || exit 77\n',
    "tests/verification/queue.verify.sh": `${SOURCE}# no session-lib.sh here\nNAME=queue\n"$VERIFY_ROOT/bin/fm-a.sh" >out && ok "it runs"\nverify_keep out out\n`,
    "tests/verification/ship.verify.sh": `${SOURCE}. "$(dirname "$0")/session-lib.sh"\nok "it ships"\n`,
    "tools/fm-drive/traces/ship.json": TRACE,
    [`${SKILL}/features/README.md`]: "",
    [`${SKILL}/features/queue.md`]: "",
    [`${SKILL}/features/ship.md`]: "",
    [`${SKILL}/behaviors.tsv`]: [
      HEADER,
      row("fm-a", "proven", "ship", "bin:fm-a.sh"),
      row("fm-b", "proven", "ship", "bin:fm-b.sh").replace("\n", `${RECORDED}\n`),
      row("backend-tmux", "blocked-here", "#97", "bin:backends/tmux.sh"),
      row("readme-one", "unproven", "#83", "readme:features"),
      row("readme-two", "broken", "#84 and more", "readme:features"),
      row("agents-1-start", "unproven", "#83", "agents:1-start"),
      row("up-a", "unproven", "#83", "upstream:docs/gone.md#a"),
      row("feature-queue", "unproven", "#83", "feature:queue"),
      row("feature-ship", "unproven", "#83", "feature:ship"),
    ].join(""),
    ...more,
  });
}

t.test("a checkout that carries the original works as it stands", async (t) => {
  const product = original(t);
  t.same((await product.verify("list")).lines, ["queue", "ship", "ship.trace"]);
  t.match(await product.verify("doctor"), { status: 0, stdout: /^warn - bin:fm-unlisted.sh has no row/m });
  t.match(await product.verify("check"), {
    status: 0,
    stdout: /^ok - inventory: 9 behaviors, 2 proven, 5 unproven, 1 broken, 1 blocked here$/m,
  });

  const run = await product.verify("run");
  t.same(run.lines.slice(-4, -2), [
    "verification: 1 passed, 0 failed, 2 skipped",
    "proven 1 of 9 behaviors; 6 unproven; 1 broken; 1 blocked here",
  ]);
  t.equal(run.kept("queue/out"), "a\n");
  const session = await product.verifyWith({ env: { VERIFY_REAL_SESSION: "1" } }, "run", "ship.verify.sh");
  t.match(session.lines.at(-3), /^proven 2 of 9/);
});

t.test("its holes", async (t) => {
  const product = original(t, {
    "README.md": "## Features\n- a\n- b\n- c\n",
    "tests/verification/coverage.tsv": "fm-new.sh\tentry\n",
  });
  const ledger = `${SKILL}/behaviors.tsv`;
  product.write({ [ledger]: product.read(ledger).replace("proven\tship", "proven\tqueue") });
  const check = await product.verify("check");
  t.equal(check.status, 1);
  t.match(
    check.lines.filter((line) => line.startsWith("not ok")),
    [/queue is a drive/, /bin:fm-new.sh has no row/, /readme:c has no row/],
  );
});

t.test("verdict on an old log", async (t) => {
  const product = original(t);
  const verdictOn = async (log) => {
    writeFiles(product.base, { "old/run.log": log });
    return (await product.verify("verdict", join(product.base, "old/run.log"))).lines[0];
  };
  const counts = (proven, unproven, broken) =>
    `proven ${proven} of 9 behaviors; ${unproven} unproven; ${broken} broken; 1 blocked here`;
  t.equal(await verdictOn(""), counts(1, 6, 1));
  t.equal(await verdictOn("\n=== ship\nok - it ships\nresult: ship passed\n"), counts(2, 5, 1));
  t.equal(await verdictOn("=== ship\nresult: ship passed\n"), counts(1, 5, 2), "a pass with no claim");
  t.equal(await verdictOn("result: ship skipped\r\n"), counts(1, 6, 1));
  t.equal(await verdictOn("result: ship failed\n"), counts(1, 5, 2));
  t.equal(
    await verdictOn("=== ship\nresult: ship failed\n=== queue\nresult: ship passed\n"),
    counts(1, 5, 2),
    "no later script takes a failure back",
  );
  t.match(await verdictOn("=== ship\nnot ok - in a subshell\nresult: ship passed\n"), /^proven 1 /, "nor does exit 0");
});

t.test("the profile looks at the skill link and, on Windows, at the overlay", async (t) => {
  const { dir, write } = workspace(t, { ".claude/skills": "../.agents/skills" });
  t.match(firstmateFindings(dir, "linux"), { length: 1, 0: { level: "warn", text: /skill link/ } });
  t.match(firstmateFindings(dir, "win32")[1], { level: "warn", text: /platform\/windows/ });
  write({ "platform/windows/pane-rc.sh": "" });
  t.equal(firstmateFindings(dir, "win32")[1].level, "ok");
});
