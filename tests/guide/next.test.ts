import { appendFileSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { sha256 } from "../../harness/evidence/seal.ts";
import { openRows } from "../../harness/guide/best-row.ts";
import { row, suiteOf } from "../support/verify.ts";
import { checkOf, guided, snapshot, zoneAt } from "./support.ts";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);

t.test("queued requests come first, verbatim and in order", async (t) => {
  const product = guided(t, { files: { "features/orphan.md": "The doctor rejects this.\n" } });
  const odd = '  "$(touch x)" {{é}}\n\tsecond line ';
  await product.verify("next", "--add", odd, "--add", "b");
  await product.verify("next", "--add", "c");
  t.same(await product.json("next", "--list"), [odd, "b", "c"]);
  t.equal((await product.verify("next", "--peek")).stdout, `${odd}\n`);
  const first = await product.verify("next");
  t.same([first.stdout, first.stderr], [`${odd}\n`, "verify: queue: the oldest queued request\n"]);
  t.equal((await product.verify("next", "--drain")).stdout, "b\n\nc\n");
  t.match(await product.json("next"), {
    prompt: "unblock",
    health: { level: "critical" },
    text: /orphan.md has no check/,
  });
  t.equal((await product.verify("next", "--add", " ")).status, 2);
  t.equal(product.git("status", "--porcelain", "--ignored"), "");
});

t.test("twenty callers at once lose and repeat no request", async (t) => {
  const product = guided(t);
  const requests = Array.from({ length: 20 }, (_, at) => `request ${at}\n`);
  await Promise.all(requests.map((text) => product.verify("next", "--add", text.trim())));
  const taken = await Promise.all(requests.map(() => product.verify("next")));
  t.same(taken.map(({ stdout }) => stdout).sort(), requests.sort());
  t.same(await product.json("next", "--list"), []);
});

t.test("each worktree, and each plain folder, has a queue of its own", async (t) => {
  const product = guided(t);
  const cwd = join(product.base, "linked");
  product.git("worktree", "add", "--quiet", cwd);
  await product.verifyWith({ cwd }, "next", "--add", "there");
  t.same(await product.json("next", "--list"), []);
  t.equal((await product.verifyWith({ cwd }, "next", "--list")).stdout, "1. there\n");

  const plain = suiteOf(t, {});
  const before = snapshot(plain.dir);
  await plain.verify("next", "--add", "here");
  t.equal((await plain.verify("next")).stdout, "here\n");
  t.same(snapshot(plain.dir), before);
  t.equal(readdirSync(join(plain.home, ".local/state/verify")).length, 1);
});

t.test("health follows each feature's latest result", async (t) => {
  const product = guided(t, {
    rows: [row("known", "broken")],
    checks: { "defect.sh": checkOf("known") },
    files: { "known.txt": "no" },
  });
  const health = async () => (await product.json("next", "--peek")).health.level;
  t.equal((await product.verify("run")).status, 1);
  t.equal(await health(), "good", "a known defect does not degrade it");
  product.write({ "one.txt": "no" });
  await product.verify("run", "a");
  await product.verify("run", "b");
  t.match(await product.json("next"), { prompt: "unblock", reason: /"critical": a failed and broke the proof of one/ });
  product.write({ "one.txt": "yes, mended" });
  t.equal(await health(), "needs attention", "an edit is not a pass");
  const { evidence } = await product.verify("run", "a");
  t.equal(await health(), "good");
  appendFileSync(join(evidence, "result.json"), " ");
  t.match(await product.json("next"), { prompt: "unblock", text: /the seal of .* is broken/ });
});

t.test("neither a skip nor a known defect hides a failure", async (t) => {
  const product = guided(t, {
    rows: [row("known", "broken")],
    checks: { "both.sh": 'echo "not ok - x [rows: known two]"' },
    files: { "one.txt": "no" },
  });
  await product.verify("run", "a");
  product.write({ "verification/a.verify.sh": "echo 'skip: not today'; exit 77" });
  await product.verify("run", "a");
  t.match((await product.json("prime")).health, { level: "needs attention", problems: [/^a failed/] });
  await product.verify("run", "both");
  t.match((await product.json("prime")).health, { level: "critical", problems: [/broke the proof of two/] });
});

t.test("a rehearsal takes back a rehearsal's failure, and no other", async (t) => {
  const product = guided(t, { checks: { "c.sh": 'echo "$MOOD - x"' }, config: { env: { pass: ["MOOD"] } } });
  /** Runs c, and seals its result anew with another grade. */
  const healthAfter = async (MOOD, grade) => {
    const { evidence, kept } = await product.verifyWith({ env: { MOOD } }, "run", "c");
    const [before, seal] = [kept("result.json"), kept("SHA256SUMS")];
    const after = before.replace('"grade": "drive"', `"grade": "${grade}"`);
    writeFileSync(join(evidence, "result.json"), after);
    writeFileSync(join(evidence, "SHA256SUMS"), seal.replace(sha256(before), sha256(after)));
    return (await product.json("prime")).health.level;
  };
  t.equal(await healthAfter("not ok", "rehearsal"), "needs attention");
  t.equal(await healthAfter("ok", "rehearsal"), "good");
  t.equal(await healthAfter("not ok", "session"), "needs attention");
  t.equal(await healthAfter("ok", "rehearsal"), "needs attention");
});

t.test("next-best names a current handoff, else the most valuable row", async (t) => {
  const product = guided(t, {
    rows: [row("minor"), row("promised", "unproven", "#1", "readme:fast"), row("known", "broken")],
    files: { "README.md": "## Features\n\n- **Fast** it is.\n" },
  });
  const advice = async () => (await product.verify("next")).stdout;
  t.match(
    await advice(),
    /Row: feature-a, unproven \(a did not run\).*Feature file: features\/a.md\n- To prove it: `verify run a`/s,
  );
  await product.verify("run", "a");
  await product.verify("run", "b");
  t.match(await advice(), /Row: promised, .*none bears on it yet/s, "two partial runs count together");
  await product.verify("handoff", "--next", "Rename the flag");
  t.match(await advice(), "The handoff's next action: Rename the flag");
  product.write({ "new.txt": "" });
  t.match(await product.json("next"), { reason: /the handoff has gone stale/, text: /Row: / });
});

t.test("close-session comes when it is late and work is uncommitted", async (t) => {
  const product = guided(t);
  const at = async (hour) =>
    JSON.parse((await product.verifyWith({ env: { TZ: zoneAt(hour) } }, "next", "--json")).stdout).prompt;
  t.equal(await at(21), "next-best");
  product.write({ "draft.txt": "" });
  t.same([await at(21), await at(1), await at(12)], ["close-session", "close-session", "next-best"]);
  product.write({ "prompts/close-session.md": "---\nhuman: true\n---\nOnly by hand.\n" });
  t.equal(await at(21), "next-best", "a prompt for humans is passed over");
  product.write({ "prompts/next-best.md": "---\nhuman: true\n---\nOnly by hand.\n" });
  t.match(await product.json("next"), { text: /^$/, idle: true, reason: /is not for agents/ });
});

t.test("orient comes once, after three idle days", async (t) => {
  const product = guided(t);
  const commitAt = (date) => {
    product.env.GIT_COMMITTER_DATE = date.toISOString();
    product.commit();
  };
  const peek = async () => (await product.json("next", "--peek")).prompt;
  commitAt(daysAgo(2.9));
  t.equal(await peek(), "next-best");
  commitAt(daysAgo(3.1));
  product.write({ "draft.txt": "" });
  t.equal(await peek(), "next-best", "an edit is activity");
  utimesSync(join(product.dir, "draft.txt"), daysAgo(4), daysAgo(4));
  t.equal(await peek(), "orient");
  t.match(await product.json("next"), { prompt: "orient", reason: "for 3 days" });
  t.equal(await peek(), "next-best");
});

t.test("advice that has come five times with no progress gives way to a warning", async (t) => {
  const product = guided(t);
  for (let time = 0; time < 5; time++) t.equal((await product.json("next")).prompt, "next-best");
  t.match(await product.json("next"), {
    prompt: "stalled",
    reason: "the same advice has come 5 times with no progress",
  });
  product.write({ "progress.txt": "" });
  t.equal((await product.json("next")).prompt, "next-best");
});

t.test("a stale proof is worth most, and a feature that only skips least", async (t) => {
  const open = (id, more = {}) => ({ id, source: "bin:x", status: "unproven", counts: "unproven", ...more });
  const rows = [
    open("skips", { status: "proven", ref: "skipping" }),
    open("session", { source: "agents:1-x" }),
    open("script"),
    open("promise", { source: "readme:x" }),
    open("not-run", { status: "proven", ref: "idle" }),
    open("recordable"),
    open("stale", { status: "proven", counts: "proven", stale: ["bin/x"] }),
    open("blocked", { counts: "blocked-here" }),
  ];
  const situation: any = {
    suite: { config: { proof: { agents: "session" } } },
    scored: { verdict: { rows, recordable: ["recordable"] } },
    standing: { results: new Map([["skipping", [{ changes: [], result: { name: "skipping", skip: {} } }]]]) },
  };
  t.same(
    openRows(situation).map(({ id }) => id),
    ["stale", "recordable", "not-run", "promise", "script", "session", "skips"],
  );
});
