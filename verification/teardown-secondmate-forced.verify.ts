import { rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { feature } from "verify-ledger";
import { HOOK_FILES, setUpFleet } from "./support/finished.ts";
import { REGISTRY } from "./support/secondmate.ts";
import { FORCE, teardownClaims } from "./support/teardown.ts";
import { leaveRecords } from "./support/worker-records.ts";

const HOOKS = [...HOOK_FILES, ".opencode/plugins/fm-busy-state.js"];

export default feature(
  { needs: ["git", "tmux", "lsof", "bin/fm-teardown.sh", "bin/fm-busy-event.sh"] },
  async (check) => {
    const { path, write } = check;
    const fleet = await setUpFleet(check);
    const { refuses, removes } = teardownClaims(check, fleet);
    check.standIn("herdr", "exit 1");
    const site = await check.repo(join(fleet.yard, "site"));
    write(`${site.dir}/.git/info/exclude`, `${HOOKS.join("\n")}\n`);
    const mate = await fleet.mate("menus");
    const { id, home } = mate;
    const bread = await fleet.task("bread", site, {}, { home });
    const wine = await fleet.task("wine", site, { kind: undefined }, { home, at: join(fleet.yard, "unpooled/site") });
    for (const { worktree } of [bread, wine]) write(`${worktree.dir}/draft.txt`, "half done\n");

    const documents = dirname(write(join(fleet.yard, "documents/taxes.txt"), "the captain's own\n"));
    const herdr = { backend: "herdr", window: "lab:w1:p1", herdr_session: "lab", herdr_workspace_id: "w1" };
    for (const [what, changes, says] of [
      ["names another task's window", { window: "firstmate:fm-bread" }, "does not belong to task wine"],
      ["has a copy that is no worktree", { worktree: documents }, `is not a git worktree for ${site.dir}`],
      ["has a project that is no repository", { project: documents }, `is not a git worktree for ${documents}`],
      ["has a copy in the first mate's home", { worktree: path("data") }, "is inside the active firstmate home"],
      ["is a second mate with no seeded home", { kind: "secondmate", home: documents }, "not a seeded secondmate home"],
      ["is on a Herdr that does not answer", { ...herdr, herdr_tab_id: "t1", herdr_pane_id: "w1:p1" }, "ambiguous"],
    ] as const) {
      wine.record(changes);
      await refuses(`nothing is discarded while one of its tasks ${what}`, id, says, FORCE);
    }
    wine.record();
    symlinkSync(documents, join(home, "state/wine.check.sh"));
    await refuses("nor while a task's check is a link", id, "unsafe task PR-check artifact", FORCE);
    rmSync(join(home, "state/wine.check.sh"));

    for (const [what, lock, says] of [
      ["it is spawning a task", ".task-set.lock", "is publishing a task right now"],
      ["a task is being relaunched", ".control-wine.lock", "task wine has a lifecycle action in flight"],
      ["a task's record is being written", ".meta-wine.lock", "task wine has a metadata update in flight"],
    ] as const) {
      write(join(home, "state", lock, "pid"), `${process.pid}\n`);
      await refuses(`nor while ${what}`, id, says, FORCE);
      rmSync(join(home, "state", lock), { recursive: true });
    }

    const hooks = HOOKS.map((file) => write(join(bread.worktree.dir, file), "hook\n"));
    const gitLock = write(
      await bread.worktree.git("rev-parse", "--path-format=absolute", "--git-path", "index.lock"),
      "",
    );
    const impatient = { FM_TREEHOUSE_RETURN_LOCK_RETRIES: "0", FM_STALE_WORKTREE_LOCK_AGE_SECS: "7200" };
    await refuses("a git lock that may be live keeps a task's copy, and the home", id, "child worktree return failed", {
      ...FORCE,
      status: 2,
      via: check.using({ env: impatient }),
      only: /^(teardown: child|error|REFUSED)/,
      closes: [bread.id],
      gone: hooks,
    });
    rmSync(gitLock);

    const { files } = await leaveRecords(check, bread.id, home);
    const tokens = files.filter((file) => !file.startsWith(home));
    await removes("the pooled copy is returned, the other is deleted, and the home goes", mate, {
      ...FORCE,
      says: ["is not managed by treehouse"],
      closes: [wine.id],
      gone: [bread.holder, `${bread.worktree.dir}/draft.txt`, wine.worktree.dir, ...tokens],
      changed: [REGISTRY],
    });

    const upper = await fleet.mate("upper");
    const lower = await fleet.mate("lower", { home: upper.home });
    const tea = await fleet.task("tea", site, {}, { home: lower.home });
    rmSync(path(REGISTRY));
    lower.record({ home: undefined });
    const held = write(join(lower.home, "state/.control-tea.lock/pid"), `${process.pid}\n`);
    await refuses("a busy task two homes down stops it too", upper.id, "task tea has a lifecycle action", FORCE);
    rmSync(dirname(held), { recursive: true });
    await removes("a second mate's own second mate is discarded with its tasks", upper, {
      ...FORCE,
      closes: [lower.id, tea.id],
      gone: [lower.home, tea.holder],
    });
  },
);
