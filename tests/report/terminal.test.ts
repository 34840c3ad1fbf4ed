import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { fileNeeds } from "../support/needs.ts";
import { CLI, suiteOf, until } from "../support/verify.ts";

fileNeeds(t, "tmux");

const COLOUR = "\x1b[3";

/** Runs `verify run` in a pane of a tmux server of the test's own, until the feature `waits` is let go. */
async function inTerminal(t, env) {
  const product = suiteOf(t, {
    "fine.sh": 'echo "ok - a folded claim"',
    "wrong.sh": `. "$VERIFY_LIB"; run echo "what it said"; echo "not ok - it is wrong"; printf 'noise \\a\\033[2J\\n'`,
    "waits.sh": 'until [ -e "$VERIFY_ROOT/../go" ]; do sleep 0.05; done; echo "ok - let go"',
  });
  const sockets = mkdtempSync("/tmp/verify-tty-");
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", join(sockets, "s"), "-f", "/dev/null", ...args], {
      env: { ...product.env, ...env },
      cwd: product.base,
      encoding: "utf8",
    });
  t.teardown(() => {
    tmux("kill-server");
    rmSync(sockets, { recursive: true });
  });
  const command = [process.execPath, CLI, "run", "--suite", "my product"];
  tmux("new-session", "-d", "-x", "100", "-y", "40", "sh", "-c", '"$@"; echo "status $?"; cat', "-", ...command);
  const showing = (pattern) =>
    until(pattern, () => {
      const screen = tmux("capture-pane", "-p", "-J");
      return pattern.test(screen) && screen;
    });
  await showing(/running 1; 2 of 3 done, 1 failed\n +[1-9]\d* s {2}waits\n/);
  writeFileSync(join(product.base, "go"), "");
  return { product, screen: await showing(/status 1/), coloured: tmux("capture-pane", "-p", "-e") };
}

t.test("a terminal gets progress, folded passes and failures in full; the log stays plain", async (t) => {
  const { product, screen, coloured } = await inTerminal(t, {});
  t.match(screen, /✓ fine passed 1 claim/);
  t.notMatch(screen, /a folded claim|running \d/);
  t.match(screen, /✗ wrong failed.*\n +not ok - it is wrong\n.*\$ echo .*\n.*what it said\n[\s\S]*noise \\x07\n/);
  t.match(screen, "rerun: verify run wrong --suite 'my product'\n");
  t.match(screen, /verification: 2 passed, 1 failed, 0 skipped\nproven .*\nexercised .*\n# evidence: .*\nstatus 1/);
  t.ok(coloured.includes(COLOUR));
  const log = product.read(`..${/# evidence: .*(\/evidence\/.*)/.exec(screen)?.[1]}/run.log`);
  t.match(log, "=== fine\nok - a folded claim\nresult: fine passed\n");
  t.notOk(log.includes("\x1b"));
});

t.test("NO_COLOR takes the colour and leaves the rest", async (t) => {
  const { screen, coloured } = await inTerminal(t, { NO_COLOR: "1" });
  t.match(screen, /✓ fine passed/);
  t.notOk(coloured.includes("\x1b"));
});
