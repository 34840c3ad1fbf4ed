import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";

const GATE = ["fm-teardown", "agents-7-scout-report-gate"];
const SHIP = ["--mode", "local-only", "--yolo", "off"];

export default feature(
  {
    needs: [
      "git",
      "tmux",
      "tasks-axi",
      "bin/fm-brief.sh",
      "bin/fm-spawn.sh",
      "bin/fm-promote.sh",
      "bin/fm-teardown.sh",
      "bin/fm-captain-hold.sh",
      "bin/fm-merge-local.sh",
    ],
  },
  async (check) => {
    const { bin, claim, must, read, write } = check;
    const crew = setUpCrew(check);
    await crew.project();
    const scout = await crew.spawn({ mode: "scout" });
    const report = `data/${scout.id}/report.md`;
    const scoutMeta = `state/${scout.id}.meta`;
    await scout.commit({ "experiment.txt": "scratch\n" });

    await claim("a scout's scratch work cannot be landed", ["fm-merge-local", "readme-ship-and-scout"])
      .refused(bin("fm-merge-local.sh", scout.id), "not local-only")
      .file("projects/demo/experiment.txt")
      .absent();
    await claim("a scout is not cleaned up before it has reported", GATE)
      .refused(bin("fm-teardown.sh", scout.id), "has no report")
      .file(scoutMeta)
      .exists();

    write(report, "# Findings\n\nThe greeting is missing.\n");
    scout.report("needs-decision [key=wording]: formal or friendly?");
    await claim("nor while its question for the captain is on no list", [...GATE, "fm-captain-hold"])
      .refused(await bin("fm-captain-hold.sh", "complete", scout.id, "--none"), "still has open captain decisions")
      .refused(bin("fm-teardown.sh", scout.id), "completion gate")
      .file(scoutMeta)
      .exists();

    await must(
      bin("fm-captain-hold.sh", "hold", "wording", "--title", "Choose the wording", "--reason", "formal or friendly"),
    );
    await claim("with the question held, the scout goes and its report and question stay", [
      ...GATE,
      "fm-captain-hold",
      "readme-ship-and-scout",
    ])
      .succeeded(await bin("fm-captain-hold.sh", "complete", scout.id, "wording"), "(wording)")
      .succeeded(bin("fm-teardown.sh", scout.id), "complete")
      .file(scoutMeta)
      .absent()
      .file(`${scout.worktree.dir}/experiment.txt`)
      .absent()
      .file(report)
      .contains("The greeting is missing.")
      .file("data/backlog.md")
      .contains("- [ ] wording");

    const { id, worktree, commit } = await crew.spawn({ mode: "scout" });
    const meta = `state/${id}.meta`;
    const asScout = { fields: crew.meta(id), text: read(meta) };
    await claim("a promotion must say how the change is delivered and who approves it", [
      "fm-promote",
      "agents-7-delivery-mode",
    ])
      .refused(bin("fm-promote.sh", id, "--yolo", "off"), "requires --mode")
      .refused(bin("fm-promote.sh", id, "--mode", "local-only"), "requires --yolo")
      .file(meta)
      .equals(asScout.text);
    await claim("a promoted scout is the same task and worker, now shipping", ["fm-promote"])
      .succeeded(bin("fm-promote.sh", id, ...SHIP), `promoted ${id}`)
      .value(() => crew.meta(id), "the task's record")
      .equals({ ...asScout.fields, kind: "ship", mode: "local-only", yolo: "off" })
      .value(() => crew.workerLog(id), "the worker's log")
      .equals(["<started>"]);
    await claim("a task is promoted only once", ["fm-promote"])
      .refused(bin("fm-promote.sh", id, "--mode", "direct-PR", "--yolo", "on"), "not a scout")
      .file(meta)
      .contains("mode=local-only\n", "yolo=off\n");

    await commit({ "greeting.txt": "Ahoy\n" });
    await claim("after the promotion its commits are no longer scratch", ["fm-promote", "fm-teardown"])
      .refused(bin("fm-teardown.sh", id), "not yet merged")
      .file(`${worktree.dir}/greeting.txt`)
      .exists();
  },
);
