import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { CLI, row, until } from "../support/verify.ts";
import { notes, WORKS } from "./notes.ts";

// The result of a is outdated, b has failed, and no feature names the last two rows.
const product = notes(t);
product.fail("b");
const { evidence } = await product.verify("run");
product.write({
  "bin/add": `${WORKS}# edited\n`,
  "behaviors.tsv": product.read("behaviors.tsv") + row("b") + row("far", "blocked-here"),
});
const ids = async (...args) => (await product.json("status", ...args)).rows.map(({ id }) => id);

t.test("a name is a row's, or else a feature's", async (t) => {
  t.same(await ids("a", "add"), ["add", "feature-a"]);
  t.same(await ids("b"), ["b"]);
  t.match(await product.verify("status", "lost"), { status: 2, stderr: /lost.*list/ });
});

t.test("--only", async (t) => {
  t.same(await ids("--only", "broken"), ["list", "feature-b"]);
  t.same(await ids("--only", "outdated", "--only", "blocked"), ["add", "feature-a", "far"]);
  t.same(await ids("a", "--only", "proven,stale"), []);
  t.match(await product.verify("status", "--only", "borken"), { status: 2, stderr: /borken.*broken/ });
});

t.test("a pipe gets the lines and keys of the first release, and what is outdated beside them", async (t) => {
  const { lines } = await product.verify("status");
  t.same(lines.slice(0, 7), [
    `# by the run in ${evidence}`,
    "# a is outdated: bin/add changed",
    "add: unproven",
    "  The behavior add holds.",
    "  why: a did not run",
    "  its last result is outdated: bin/add changed",
    "  to prove it: `verify run a`",
  ]);
  t.equal(lines.at(-2), "proven 0 of 6 behaviors; 3 unproven; 2 broken; 1 blocked here");
  t.has(await product.json("status", "add"), {
    basis: `by the run in ${evidence}`,
    counts: { total: 6 },
    rows: [{ id: "add", status: "proven", counts: "unproven", why: "a did not run", outdated: "bin/add changed" }],
    features: [{ name: "a", outcome: "passed", outdated: "bin/add changed" }],
  });
});

t.test("a skip that is still current is not what the rows go by", async (t) => {
  const product = notes(t, { checks: { "b.sh": "# needs: no-such-program\nexit 1" } });
  t.equal((await product.verify("run")).feature("b").outcome, "skipped");
  product.write({ "bin/add": `${WORKS}# edited\n` });
  t.match(await product.json("status"), {
    basis: "the checkout has changed since the latest run, so only recorded sessions count",
    features: [{ outdated: "bin/add changed" }, { outcome: "skipped", outdated: undefined }],
  });
});

const withTmux = { skip: spawnSync("tmux", ["-V"]).error ? "tmux is not installed" : false };

t.test("a terminal gets the counts first, and the rows under their features", withTmux, async (t) => {
  const sockets = mkdtempSync("/tmp/verify-tty-");
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", join(sockets, "s"), "-f", "/dev/null", ...args], {
      env: product.env,
      cwd: product.dir,
      encoding: "utf8",
    });
  t.teardown(() => {
    tmux("kill-server");
    rmSync(sockets, { recursive: true });
  });
  tmux(
    "new-session",
    "-d",
    "-x",
    "120",
    "-y",
    "50",
    "sh",
    "-c",
    '"$@"; echo "status $?"; cat',
    "-",
    process.execPath,
    CLI,
    "status",
  );
  const screen = await until("the status", () => {
    const shown = tmux("capture-pane", "-p", "-J");
    return shown.includes("status 0") && shown;
  });
  t.match(screen, /^proven 0 of 6 behaviors.*\nexercised /);
  t.match(
    screen,
    /\na: outdated, since bin\/add changed; its last result: passed\n {2}add: unproven.*\n {2}feature-a: /,
  );
  t.match(screen, /\nb: failed\n {2}list: broken.*\n +why: a claim of b failed/);
  t.match(screen, /\nIn no feature yet\n {2}b: unproven/);
});
