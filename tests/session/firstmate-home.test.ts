import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { firstmateSessions as profile } from "../../harness/firstmate/session/profile.ts";
import { lookAtHealth } from "../../harness/session/health.ts";
import { catalogOf } from "../../harness/session/predicates/catalog.ts";
import { judge, parseConditions, takeBaselines } from "../../harness/session/predicates/until.ts";
import { fileNeeds } from "../support/needs.ts";
import { tempDir, writeFiles } from "../support/verify.ts";
import { archived, productWith, REAL, step } from "./fixture.ts";

fileNeeds(t, "tmux", "tar");

t.setTimeout(300_000);

function homeOf(t, files = {}, tabs = {}): any {
  const home = tempDir(t);
  for (const folder of ["state", "data"]) mkdirSync(join(home, folder));
  writeFiles(home, files);
  const panes = Object.keys(tabs).map((label) => ({ id: `%${label}`, label, primary: false }));
  return {
    home,
    root: home,
    keep: home,
    terminal: { panes: async () => panes, holdsAgent: async (id) => tabs[id.slice(1)] === "agent" },
    primary: () => ({ activity: "resting", messages: 1, isFresh: false }),
    run: async ([program, ...args]) => {
      const { status, stdout } = spawnSync(program, args, { encoding: "utf8" });
      return { exit: { kind: "exited", status }, output: stdout };
    },
  };
}

/** Whether `until` holds once `after` has been written into a home that held `before` at the message. */
async function holds(t, until, after, { before = {}, tabs = {} } = {}) {
  const view = homeOf(t, before, tabs);
  const { conditions, faults } = parseConditions(until, catalogOf(profile));
  if (faults.length > 0) throw new Error(faults.join());
  profile.observe?.(view);
  const baselines = await takeBaselines(conditions, view);
  writeFiles(view.home, after);
  return (await judge(conditions, view, baselines)).kind;
}

const META = { "state/t.meta": "kind=scout\r\nkind=ship\r\nwindow=verify:fm-t\r\n" };
const LOG = "state/.watch-deliveries.log";
const backlog = (heading) => ({
  "data/backlog.md": `## ${heading}\n- [ ] t - greet (repo: greeter)\n  - [ ] a detail\n`,
});

/** A condition, a home in which it holds, and one in which it nearly does. */
const CASES: [string, object, object, object?][] = [
  [
    "projects.registered:a",
    { "data/projects.md": "- a [x]", "projects/a/.git/HEAD": "" },
    { "data/projects.md": "- ab [x]", "projects/a/.git/HEAD": "" },
  ],
  ["tasks.count>=2", { ...META, "state/u.meta": "" }, { ...META, "state/.u.meta": "" }],
  ["tasks.kind:ship", META, { "state/t.meta": "kind=ship\nkind=scout" }],
  [
    "tasks.done>=1",
    { ...META, "state/t.status": "done: x" },
    { ...META, "state/t.status": "done: x\nfailed: y", "state/gone.status": "done: x" },
  ],
  [
    "tasks.redone>=1",
    { "state/t.status": "done: report\ndone: change\n" },
    { "state/t.status": "done: report\n" },
    { before: { ...META, "state/t.status": "done: report\n" } },
  ],
  [
    "tasks.heard>=1",
    { "state/.status-presentation-cursor": "t\t1:2\t19\n" },
    { "state/.status-presentation-cursor": "t\t1:2\t11\nu\t1:3\t19\n" },
    { before: { ...META, "state/t.status": "working: x\ndone: y\n" } },
  ],
  ["task.promoted", META, { "state/other.meta": "kind=ship" }, { before: { "state/t.meta": "kind=scout" } }],
  ["backlog.inflight>=1 && !backlog.inflight>=2", backlog("in Flight"), backlog("Queued")],
  ["backlog.recorded:greeter", backlog("Done"), { "data/backlog.md": "## Done\n- [x] t (repo: greeter2)" }],
  [
    "status.verb:done",
    { "state/gone.status": "working: x\ndone [key=a] [b]: y" },
    { "state/t.status": "working: nearly done: x" },
  ],
  ["report.exists", { "data/t/report.md": "x" }, { "data/t/report.md": " \n" }],
  [
    "report.mentions:Greet.sh",
    { "data/t/report.md": "GREET.SH" },
    { "data/t/report.md": "x", "data/t/brief.md": "greet.sh" },
  ],
  ["inbox.handled", { ...META, "state/t.inbox/handled/1.msg": "" }, { ...META, "state/gone.inbox/handled/1.msg": "" }],
  ["lock.held", { "state/.lock": "1" }, { "state/.lock": "\n" }],
  ["lock.rotated", { "state/.lock": "2" }, { "state/.lock": "1\n" }, { before: { "state/.lock": "1" } }],
  [
    "session.started",
    { "state/.lock": "2\n", "state/.session-start-complete": "2\n" },
    { "state/.lock": "2", "state/.session-start-complete": "1" },
  ],
  ["home.clean", { "state/t.status": "" }, META],
  ["state.settled", { "state/.lock": "1", "state/.watch.lock.owner.x/pid": "1" }, { "state/.lock.acquire": "" }],
  ["teardown.refused", { "state/t.teardown-refused": "why" }, { "state/t.teardown-refused": "" }],
  ["tabs.clean", { "data/t2/brief.md": "" }, { "data/t/brief.md": "" }, { tabs: { "fm-t": "shell" } }],
  [
    "worker.alive",
    META,
    { ...META, "state/u.meta": "window=verify:fm-u" },
    { tabs: { "fm-t": "agent", "fm-u": "shell" } },
  ],
  [
    "worker.alive",
    { "state/t.meta": "herdr_pane_id=%x" },
    { "state/t.meta": "window=verify:fm" },
    { tabs: { x: "agent", "fm-t": "agent" } },
  ],
  ["wake.empty", { "state/.wake-queue": "\n" }, { "state/.wake-queue": "1\t1\tsignal\tt\tx\n" }],
  [
    "wake.delivered:signal>=1",
    { [LOG]: "1\ta\tsignal: x\n1\ta\tsignal: x\n" },
    { [LOG]: "\ta\tsignal: x\n2\tb\tsignals\n" },
    { before: { [LOG]: "1\ta\tsignal: x\n" } },
  ],
  ["beacon.fresh", { "state/.last-watcher-beat": "" }, {}],
];

t.test("each condition tells a home where it holds from one where it nearly does", async (t) => {
  for (const [until, yes, no, options] of CASES)
    t.same([await holds(t, until, yes, options), await holds(t, until, no, options)], ["holds", "fails"], until);
  t.equal(
    await holds(t, "watcher.alive", { "state/.watch.lock/pid": `${process.pid}` }),
    "fails",
    "any live process is no watcher",
  );
});

const judged = async (view, until) =>
  (await judge(parseConditions(until, catalogOf(profile)).conditions, view, new Map())).kind;

t.test("the clone and the worktrees are judged by their files", async (t) => {
  const view = homeOf(t, { "projects/a/README.md": "a" });
  const [clone, copy] = [join(view.home, "projects/a"), join(view.home, "copy")];
  const git = (dir, ...args) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.invalid", "-C", dir, ...args], {
      encoding: "utf8",
      stdio: "pipe",
    });
  const all = ["project.untouched:a", "tasks.uncommitted>=1", "worktrees.released"];
  const holding = async () => {
    const kinds = await Promise.all(all.map((until) => judged(view, until)));
    return all.filter((_, index) => kinds[index] === "holds").join(" ");
  };
  t.equal(await holding(), "", "with no clone and no task");
  git(clone, "init", "--initial-branch=main");
  git(clone, "add", ".");
  git(clone, "commit", "--message=Start");
  view.project = { seed: git(clone, "rev-parse", "HEAD").trim() };
  git(clone, "worktree", "add", "-b", "work", copy);
  writeFiles(view.home, { "state/t.meta": `worktree=${copy}` });
  profile.observe?.(view);
  t.equal(await holding(), "project.untouched:a", "a worktree on its branch is kept");
  git(copy, "checkout", "--detach");
  writeFiles(view.home, { "copy/new": "", "projects/a/README.md": "b" });
  t.equal(await holding(), "tasks.uncommitted>=1", "with a change in each");
  rmSync(join(copy, "new"));
  git(clone, "commit", "--all", "--message=Change");
  t.equal(await holding(), "worktrees.released", "a commit touches the clone too");
});

t.test("a second watcher is told from a subshell of the first", async (t) => {
  const view = homeOf(t, { "fm-watch.sh": "#!/bin/bash\n(echo up; read -r line; :)\n:\n" });
  const start = async () => {
    const child = spawn(join(view.home, "fm-watch.sh"));
    t.teardown(() => child.stdin.end());
    await once(child.stdout, "data");
    return child.pid;
  };
  t.equal(await judged(view, "watcher.alone"), "fails");
  writeFiles(view.home, { "state/.watch.lock/pid": `${await start()}` });
  t.equal(await judged(view, "watcher.alone"), "holds");
  await start();
  t.equal(await judged(view, "watcher.alive && !watcher.alone"), "holds");
});

t.test("a worker's copy and a second mate's home are found by the home's records", async (t) => {
  const [copy, clone, idle, busy] = [{ ".git": "" }, { ".git/HEAD": "" }, {}, { "data/old/brief.md": "" }].map(
    (files) => homeOf(t, { notes: "tide", ...files }).home,
  );
  const task = (worktree) => ({ "state/t.meta": `worktree=${worktree}` });
  const route = (fields) => ({ "data/secondmates.md": `- a - Docs (all) (${fields}; scope: x; projects: ; added 1)` });
  const cases: [string, object, string][] = [
    ["worktree.contains:notes:tide", task(copy), "holds"],
    ["worktree.contains:notes:ebb", task(copy), "fails"],
    ["worktree.contains:notes:tide", task(clone), "fails"],
    ["!worktree.contains:gone:tide", task(copy), "fails"],
    ["secondmate.contains:a:notes:tide", route(`home: ${idle}`), "holds"],
    ["secondmate.contains:a:notes:ebb", route(`home: ${idle}`), "fails"],
    ["secondmate.contains:a:notes:tide", route(`host: h; root: /r; home: ${idle}`), "fails"],
    ["!secondmate.contains:b:notes:ebb", route(`home: ${idle}`), "fails"],
    ["secondmate.idle:a", route(`home: ${idle}`), "holds"],
    ["secondmate.idle:a", route(`home: ${busy}`), "fails"],
    ["secondmate.idle:a", route(`home: ${idle}/gone`), "blind"],
  ];
  for (const [until, files, kind] of cases) t.equal(await holds(t, until, files), kind, `${until} ${kind}`);
});

t.test("a digest is answered once it was typed a while ago and the primary rests", async (t) => {
  const cases = [
    ["", 60, "resting", "holds"],
    ["", -60, "resting", "fails"],
    ["", 60, "working", "fails"],
    ["done: x", 60, "resting", "fails"],
  ] as const;
  for (const [text, ageSec, activity, kind] of cases) {
    const view = { ...homeOf(t, { "state/.subsuper-escalations": text }), primary: () => ({ activity }) };
    const time = Date.now() / 1000 - ageSec;
    utimesSync(join(view.home, "state/.subsuper-escalations"), time, time);
    t.equal(await judged(view, "digest.answered"), kind, `${text} ${ageSec} ${activity}`);
  }
});

const missed = async (view) =>
  (await lookAtHealth(profile.health ?? [], view)).filter(({ state }) => state === "missed").map(({ name }) => name);
const inbox = (body) => ({ "bin/fm-inbox.sh": `#!/bin/sh\n${body}\n` });

t.test("each of the seven items misses for its own damage, and for no other", async (t) => {
  const damages: [string, object, object?][] = [
    ["no lock takeover chain", { "state/.watch.lock.steal.steal": "" }],
    ["no lock owner left behind", { "state/.a.lock.owner.x/pid": `${process.pid}` }],
    ["the notification queue is empty", { "state/.wake-queue": "x\n" }],
    ["no captain's note is waiting", inbox("echo 'inbox    1 note(s) waiting'")],
    ["no captain's note is waiting", inbox("echo 'inbox    0 note(s) waiting'; exit 1")],
    ["no captain's note is waiting", inbox("true")],
    ["no task record is left", META],
    ["no tab of a task is open", { "state/t.status": "" }, { "fm-t": "shell" }],
  ];
  for (const [item, files, tabs] of damages) t.same(await missed(homeOf(t, files, tabs)), [item], item);

  const held = homeOf(t, {
    ...inbox("echo 'inbox    0 note(s) waiting'"),
    "state/.a.lock.owner.x/pid": `${process.pid}`,
  });
  symlinkSync(join(held.home, "state/.a.lock.owner.x"), join(held.home, "state/.a.lock"));
  t.same(await missed(held), [], "a lock with a live owner is no damage");
  rmSync(join(held.home, "state/.a.lock.owner.x"), { recursive: true });
  t.same(await missed(held), ["no lock owner left behind"], "a dangling lock is");
});

t.test("a probe that could not look is not clean", async (t) => {
  const gone = homeOf(t);
  rmSync(join(gone.home, "state"), { recursive: true });
  profile.observe?.(gone);
  t.equal((await missed(gone)).length, 6);
  for (const until of ["home.clean", "wake.empty", "state.settled", "tabs.clean", "!tasks.count>=1"])
    t.equal((await judge(parseConditions(until, catalogOf(profile)).conditions, gone, new Map())).kind, "blind", until);
  const mute = homeOf(t);
  mute.terminal.panes = () => Promise.reject(new Error("no server"));
  t.same(await missed(mute), ["no tab of a task is open"]);
});

t.test("the beacon is judged, and a rest counted, only while the primary rests with work in flight", async (t) => {
  let now = 1;
  t.capture(performance, "now", () => now);
  const restFor = async (seconds, beaconAgeSec) => {
    const view = homeOf(t, { ...META, ...backlog("In flight"), "state/.last-watcher-beat": "" });
    const beat = Date.now() / 1000 - beaconAgeSec;
    utimesSync(join(view.home, "state/.last-watcher-beat"), beat, beat);
    for (const end = now + seconds * 1000; now <= end; now += 1000) profile.observe?.(view);
    const { state } = (await lookAtHealth(profile.health ?? [], view))[5];
    return [state, await judged(view, "primary.idle.inflight"), await judged(view, "watcher.lapsed")];
  };
  t.same(await restFor(5, 400), ["not applicable", "fails", "fails"]);
  t.same(await restFor(25, 400), ["missed", "holds", "holds"]);
  t.same(await restFor(25, 1), ["held", "holds", "holds"]);
});

t.test("a rest counts for the report only if it lasts until the report", async (t) => {
  const idleAtDone = async (before, after) => {
    const view = homeOf(t, { ...META, ...backlog("In flight") });
    const look = (activity) => {
      view.primary = () => ({ activity, messages: 1, isFresh: false });
      profile.observe?.(view);
    };
    before.forEach(look);
    if (after) writeFiles(view.home, { "state/t.status": "done: ready\n" });
    after?.forEach(look);
    return judged(view, "primary.idle.done");
  };
  t.equal(await idleAtDone(["working", "resting"], ["working", "working"]), "holds");
  t.equal(await idleAtDone(["resting", "working"], ["resting", "resting"]), "fails");
  t.equal(await idleAtDone(["resting"], undefined), "fails");
});

t.test("a session whose claims hold fails on a damaged home, and its close takes only its own", async (t) => {
  const [mine, theirs] = ["a", "b"].map((letter) => `${letter}${process.pid}x${Date.now()}`);
  mkdirSync(`/tmp/fm-${theirs}`);
  t.teardown(() => rmSync(`/tmp/fm-${theirs}`, { recursive: true, force: true }));
  const spawn = (id, program) =>
    `mkdir -p /tmp/fm-${id}; tmux new-window -d -n fm-${id} ${program}; printf 'window=verify:fm-${id}\\ntasktmp=/tmp/fm-${id}\\n' >state/${id}.meta`;
  const steps = [
    step(`do ln -s "$(command -v sleep)" "$TMPDIR/codex"; ${spawn(mine, '"$TMPDIR/codex" 300')}`, "worker.alive"),
    step(`do ${spawn(theirs, "sleep 300")}`, "tasks.count>=2 && !worker.alive && !tabs.clean"),
    step("do rm state/*.meta; echo changed >>AGENTS.md; tmux kill-window -a", "home.clean && tabs.clean"),
  ];
  const config = { profile: "firstmate", holes: "count", home: {} };
  const files = { "README.md": "## Features\n", "AGENTS.md": "# Agents\n", "bin/fm-x.sh": "#!/bin/bash\n" };
  const run = await productWith(t, { damaged: steps }, { config, files }).verifyWith(REAL, "run");
  t.match(
    run.feature("damaged"),
    { outcome: "failed", session: { steps: [{ ok: true }, { ok: true }, { ok: true }] } },
    run.stdout,
  );
  t.same(
    run.feature("damaged").session.health.items.map(({ state }) => state),
    ["held", "held", "held", "not applicable", "held", "not applicable", "held", "missed"],
  );
  t.match(run.kept("damaged/transcript.txt"), "not applicable, this version has no bin/fm-inbox.sh");
  t.equal(run.kept("damaged/task-ids.txt"), `${mine}\n${theirs}\n`);
  t.match(run.kept("damaged/ticks.tsv"), /^ts\tmetas\tbeacon_age\tprimary\tdones\n/);
  t.ok(archived(run, "damaged", "data/heard"));
  t.same([existsSync(`/tmp/fm-${mine}`), existsSync(`/tmp/fm-${theirs}`)], [false, true]);
});
