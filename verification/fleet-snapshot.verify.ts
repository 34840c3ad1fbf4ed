import { readdirSync, statSync } from "node:fs";
import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

export default feature(
  {
    needs: [
      "git",
      "jq",
      "tmux",
      "bin/fm-fleet-snapshot.sh",
      "bin/fm-fleet-view.sh",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
    ],
  },
  async (check) => {
    const { bin, claim, must, path, run, write } = check;
    const [rows, view] = [["fm-fleet-snapshot"], ["fm-fleet-view"]];
    const tasks = (...args: string[]) => must(run("tasks-axi", ...args));
    const records = (): string[] =>
      ["data", "state"].flatMap((dir) =>
        readdirSync(path(dir), { recursive: true, encoding: "utf8" })
          .sort()
          .map((name) => `${dir}/${name} ${statSync(path(dir, name)).mtimeMs}`),
      );
    const crew = setUpCrew(check);

    const empty = await claim("an empty home is shown as empty", [...view, ...rows]).succeeded(
      bin("fm-fleet-view.sh"),
      "No live task metadata found.",
      "No queued backlog records found.",
    );
    if (!empty) return;

    await crew.project();
    const task = await crew.spawn();
    const title = 'Fix the "café" \\ menu';
    const pr = "https://github.com/example/demo/pull/7";
    task.report("needs-decision: [key=colour] red or «blue»?");
    task.report("working: carrying on meanwhile");
    await tasks("add", task.id, "Greet the captain", "--repo", "demo", "--start");
    await tasks("add", "sign", "Hang the sign");
    await tasks("add", "menu", title, "--blocked-by", task.id, "--blocked-by", "sign");
    await tasks("done", "sign", "--pr", pr);
    await tasks("add", "lost", "Work with no worker", "--start");
    write("data/survey/report.md", "# Findings\n");

    const before = records();
    const json = await bin("fm-fleet-snapshot.sh", "--json");
    const fleet = () => JSON.parse(json.stdout);
    const item = (id: string) => fleet().backlog.records.find((record: { id: string }) => record.id === id);
    await claim("a running task is listed with its worktree, its window and its backlog entry", rows)
      .succeeded(json)
      .value(() => fleet().tasks.map(({ id }: { id: string }) => id))
      .equals([task.id])
      .value(() => fleet().tasks[0].paths.worktree)
      .equals({ path: task.worktree.dir, present: true })
      .value(() => fleet().tasks[0].endpoint.exists)
      .equals(true)
      .value(() => fleet().tasks[0].backlog.title)
      .equals("Greet the captain");
    await claim("the worker's last report is given as an event", rows)
      .value(() => fleet().tasks[0].paths.status_log.last_event)
      .equals({ state: "working", note: "carrying on meanwhile", raw: "working: carrying on meanwhile" });
    await claim("queued work keeps its title, and waits only for what is not done", rows)
      .value(() => [item("menu").title, item("menu").unresolved_blocker_ids])
      .equals([title, [task.id]]);
    await claim("finished work keeps its link, and a report is pointed to", rows)
      .value(() => [item("sign").state, item("sign").pr_url])
      .equals(["done", pr])
      .value(() => fleet().scout_reports.map(({ path }: { path: string }) => path))
      .equals([path("data/survey/report.md")]);
    await claim("work said to be under way with no worker is flagged", rows)
      .value(() => [fleet().main_inventory.valid, fleet().main_inventory.orphan_in_flight])
      .equals([false, ["lost"]]);
    await claim("taking a snapshot changes no record", rows).succeeded(json, task.id).value(records).equals(before);
    await claim("the tables show the same fleet", view).succeeded(
      bin("fm-fleet-view.sh"),
      new RegExp(`Under Way.*\\| ${task.id} .*\\| present \\|.*## Queued`, "s"),
      `| menu | ${title} |`,
      /## Done.*Hang the sign.*pull\/7/s,
    );

    await must(run("tmux", "kill-server"));
    const after = await bin("fm-fleet-view.sh", "--json");
    const orphan = () => JSON.parse(after.stdout).tasks[0];
    await claim("when the terminal is gone the task is still listed, with the question that it left open", [
      ...view,
      ...rows,
    ])
      .succeeded(after)
      .value(() => [orphan().id, orphan().endpoint.exists])
      .equals([task.id, false])
      .value(() => orphan().hints.open_decisions)
      .equals([{ key: "colour", verb: "needs-decision", summary: "red or «blue»?" }]);
  },
);
