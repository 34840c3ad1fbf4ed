import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { feature } from "verify-ledger";
import { HOOK_FILES, setUpFleet } from "./support/finished.ts";
import { teardownClaims } from "./support/teardown.ts";
import { leaveRecords } from "./support/worker-records.ts";

const CURSORS = "state/.status-presentation-cursor";
const RELAUNCH = ["", ".meta-prior", ".brief-prior", ".note"].map((end) => `control-relaunch${end}`);

export default feature(
  {
    needs: ["git", "tmux", "lsof", "tasks-axi", "bin/fm-teardown.sh", "bin/fm-busy-event.sh", "bin/fm-captain-hold.sh"],
  },
  async (check) => {
    const { bin, must, path, write } = check;
    const fleet = await setUpFleet(check);
    const { refuses, removes } = teardownClaims(check, fleet);
    const project = await fleet.crew.project();
    // As a spawn does. So treehouse's reset leaves these files, and only the teardown can remove them.
    write(`${project.dir}/.git/info/exclude`, `${HOOK_FILES.join("\n")}\n`);

    const [menu, menus] = [await fleet.task("menu", project), await fleet.task("menus", project)];
    const [first, second] = [await leaveRecords(check, menu.id), await leaveRecords(check, menus.id)];
    const relaunch = RELAUNCH.map((kind) => write(`state/menu.${kind}`, "from a relaunch\n"));
    const hooks = HOOK_FILES.map((file) => write(join(menu.worktree.dir, file), "hook\n"));
    write(CURSORS, "menu\t1:1\t15\nmenus\t1:2\t15\n");
    write("data/menu/brief.md", "Greet the captain.\n");
    menu.record({ busy_gen: first.busyGen });
    await removes("every record and hook of the task goes; its brief and a like-named task's records stay", menu, {
      gone: [...first.files, ...relaunch],
      changed: [CURSORS],
    })
      .file(CURSORS)
      .equals("menus\t1:2\t15\n")
      .value(() => hooks.filter(check.exists), "the hooks that are left")
      .equals([]);
    await refuses("a second teardown finds no record, and touches nothing", menu.id, "no meta for task menu at");

    await project.git("worktree", "remove", menus.worktree.dir);
    await must(check.run("tmux", "kill-window", "-t", "=firstmate:=fm-menus"));
    menus.record({ tasktmp: undefined });
    const withoutCopy = { ...menus, leaves: [menus.meta, "state/menus.status"] };
    await removes("an older record whose copy and window have vanished is cleared, and its branch stays", withoutCopy, {
      gone: second.files,
      changed: [CURSORS],
    })
      .file("state/.pr-check-quarantine")
      .absent();

    const stale = await fleet.task("stale", project, { busy_gen: "g1.1.1" });
    await must(bin("fm-busy-event.sh", "arm", path("state"), stale.id));
    await refuses("the state of a newer worker is not erased, and the record stays", stale.id, "stale busy-state gen", {
      gone: [stale.holder, stale.branch, stale.tmp],
      closes: [stale.id],
    });

    const token = await fleet.task("token", project);
    write(join(check.userHome, ".grok/hooks/other.json"), "{}\n");
    write(join(check.userHome, ".grok/hooks/fm-turn-end.d/other"), "");
    const outward = write("state/token.grok-turnend-token", "../other.json\n");
    rmSync(path("config/backlog-backend"));
    await removes("a token that is a path removes nothing there; the reminder is for a local landing", token, {
      gone: [outward],
      prints: ['Run tasks-axi done token --note "local main", then run tasks-axi ready'],
    });

    const url = "https://github.com/acme/demo/pull/7";
    for (const [id, pr] of [
      ["linked", url],
      ["unlinked", undefined],
    ] as const) {
      await removes(
        `the reminder for a pull request has ${pr ? "its address" : "a place for its address"}`,
        await fleet.task(id, project, { mode: "direct-PR", pr }),
        { prints: [`Run tasks-axi done ${id} --pr ${pr ?? "PR_URL"}, then`], only: /^(REFUSED|error|teardown)/ },
      );
    }

    const scout = await fleet.task("look", project, { kind: "scout", mode: undefined });
    write("data/look/report.md", "# Findings\n");
    write(`${scout.worktree.dir}/experiment.txt`, "scratch\n");
    const gate = ["no completed captain-call inventory", "has not passed the captain-call", "Inventory its report"];
    await refuses("a scout whose report nobody has gone through stays", scout.id, gate);
    appendFileSync(scout.meta, "decisions_reviewed=1\ndecision_keys=\n");
    await removes("once that is recorded it goes, and the reminder names its report", scout, {
      prints: ["Run tasks-axi done look --report data/look/report.md, then"],
    });
  },
);
