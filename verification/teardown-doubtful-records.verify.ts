import { chmodSync, linkSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { feature } from "verify-ledger";
import { type Fields, setUpFleet } from "./support/finished.ts";
import { FORCE, teardownClaims } from "./support/teardown.ts";
import { quarantine } from "./support/worker-records.ts";

const HERDR = { backend: "herdr", window: "lab:w1:p1", herdr_session: "lab", herdr_workspace_id: "w1" };
const HERDR_PANE = { ...HERDR, herdr_tab_id: "w1:t1", herdr_pane_id: "w1:p1" };
const ORCA = { backend: "orca", window: "fm-menu", terminal: "term-1", orca_worktree_id: "tree-1" };
const ZELLIJ = { backend: "zellij", window: "lab:8", zellij_session: "lab", zellij_tab_id: "1", zellij_pane_id: "7" };
const CMUX = { backend: "cmux", window: "w1:s2", cmux_workspace_id: "w1", cmux_surface_id: "s1" };

const DOUBTFUL: [what: string, changes: Fields, more: string, says: string][] = [
  ["names another task's window", { window: "firstmate:fm-other" }, "", "does not belong to task menu"],
  ["names two windows", {}, "window=firstmate:fm-other\n", "ambiguous window endpoint"],
  ["names no copy", { worktree: "" }, "", "ambiguous worktree identity"],
  ["names no project", { project: undefined }, "", "ambiguous project identity"],
  ["has a line that ends in CRLF", { window: "firstmate:fm-menu\r" }, "", "malformed endpoint metadata"],
  ["names an unknown back end", { backend: "screen" }, "", "unknown backend identity"],
  ["is bound to another task", { endpoint_task_id: "other" }, "", "belongs to task other, not menu"],
  ["is bound twice", {}, "endpoint_task_id=menu\n", "ambiguous endpoint task binding"],
  ["lacks its Herdr pane", HERDR, "", "Herdr endpoint metadata for task menu is malformed"],
  ["names two Zellij panes", ZELLIJ, "", "Zellij endpoint metadata for task menu is malformed"],
  ["names two cmux surfaces", CMUX, "", "cmux endpoint metadata for task menu is malformed"],
  ["lacks its Orca worktree", { ...ORCA, orca_worktree_id: undefined }, "", "missing orca_worktree_id"],
  ["is on a Herdr that does not answer", HERDR_PANE, "", "ambiguous structured presence"],
];

export default feature({ needs: ["git", "tmux", "lsof", "jq", "bin/fm-teardown.sh"] }, async (check) => {
  const { path, using, write } = check;
  const fleet = await setUpFleet(check);
  const { refuses } = teardownClaims(check, fleet);
  for (const name of ["herdr", "orca", "zellij", "cmux"]) check.standIn(name, "exit 1");
  const project = await fleet.crew.project();
  const task = await fleet.task("menu", project);
  const { id } = task;
  await fleet.task("other", project);
  await task.worktree.commit({ "menu.txt": "soup\n" });

  await check
    .claim("a teardown needs a task", ["fm-teardown"])
    .refused(check.bin("fm-teardown.sh"), { status: 2, says: "invalid teardown request" });
  await refuses("a path is no task", `../state/${id}`, "invalid teardown request", { ...FORCE, status: 2 });
  await refuses("a pipeline's own agent may not tear down", id, "gate agent must not drive the fleet", {
    ...FORCE,
    status: 3,
    via: using({ env: { NO_MISTAKES_GATE: "1" } }),
  });
  write(`state/.control-${id}.lock/pid`, `${process.pid}\n`);
  await refuses("a task that is being relaunched is left alone", id, "another lifecycle action is already", FORCE);
  rmSync(path(`state/.control-${id}.lock`), { recursive: true });

  for (const [what, changes, more, says] of DOUBTFUL) {
    task.record(changes, more);
    await refuses(`even --force keeps a task whose record ${what}`, id, says, FORCE);
  }
  const onOrca = { only: /^(REFUSED|Cannot)/ };
  task.record(ORCA);
  await refuses("an Orca task stays while Orca does not answer", id, "cannot resolve Orca worktree id tree-1", onOrca);
  await refuses("also under --force", id, "cannot resolve Orca worktree id tree-1", { ...onOrca, ...FORCE });
  task.record({ ...ORCA, worktree: join(fleet.yard, "moved") });
  await refuses("so does one whose copy cannot be inspected", id, ["no inspectable git worktree", "Cannot verify"]);
  task.record();

  const precious = write(join(fleet.yard, "precious/notes.txt"), "the captain's own\n");
  const folder = path("state/.pr-check-quarantine");
  const unsafe = "unsafe task PR-check artifact";
  const cases: [what: string, at: string, make: (at: string) => void, says: string][] = [
    ["check is a link", path("state/menu.check.sh"), (at) => symlinkSync(precious, at), unsafe],
    ["poll has a second name", path("state/menu.pr-poll"), (at) => linkSync(precious, at), unsafe],
    ["trust record is a folder", path("state/menu.check-trust"), (at) => mkdirSync(at), unsafe],
    ["receipt is damaged", path("state/menu.pr-poll-retirement"), (at) => write(at, "?\n"), "invalid PR-poll"],
    ["quarantine is a link", folder, (at) => symlinkSync(fleet.yard, at), "unsafe PR-check quarantine path"],
    [
      "quarantine is open to others",
      folder,
      (at) => {
        quarantine(check, path("state"), id);
        chmodSync(at, 0o755);
      },
      "PR-check quarantine is not on",
    ],
    [
      "quarantined check is open to others",
      folder,
      () => chmodSync(quarantine(check, path("state"), id), 0o644),
      "unsafe task quarantine entry",
    ],
  ];
  for (const [what, at, make, says] of cases) {
    make(at);
    await refuses(`even --force keeps a task whose ${what}`, id, says, FORCE);
    rmSync(at, { recursive: true });
  }
});
