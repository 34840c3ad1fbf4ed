import { feature } from "verify-ledger";
import { cleanRefusals, complaintsOf, locksIn } from "./support/clean-refusal.ts";
import { TASK_TEXT } from "./support/crew.ts";
import { setUpPaintedCrew } from "./support/painted-crew.ts";

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh"], proves: ["fm-spawn"] },
  async (check) => {
    const { bin, claim, path, write } = check;
    const crew = setUpPaintedCrew(check);
    await crew.project();
    await crew.project("strict", { mode: "no-mistakes" });
    const refuses = cleanRefusals(check, crew.windows);
    const spawn = (...args: string[]) => bin("fm-spawn.sh", ...args);
    const [other, old] = [await crew.brief(), crew.taskId("old")];
    const lax = await crew.brief({ project: "strict", mode: "direct-PR" });
    write(`data/${old}/brief.md`, `${TASK_TEXT}\n`);

    const pair = `${other}=projects/demo`;
    await refuses("second mates are not started in a batch", () => spawn(pair, "--secondmate"), "spawn each", 2);
    await refuses("tasks are not relaunched in a batch", () => spawn(pair, "--relaunch"), "single-task only");
    const nameless = crew.taskId("nameless");
    await refuses(
      "a scout that cannot start is named, and so is a word that is no pair",
      () => spawn(`${nameless}=projects/demo`, "stray", "--scout", "--harness", "codex"),
      ["no brief", `FAILED to spawn ${nameless} (projects/demo)`, "as id=repo; got 'stray'"],
      2,
    );

    const pairs = [pair, `${lax}=projects/strict`, `${old}=${path("projects/demo")}`];
    const shared = ["--mode=direct-PR", "--yolo=on", "--harness=claude", "--model=it's big", "--effort=max"];
    const batch = await check
      .using({ env: { FM_HOME: ".", FM_BACKEND: "overruled" } })
      .bin("fm-spawn.sh", ...pairs, ...shared, "--backend=tmux");
    const said = [
      `delivery mismatch for ${other}`,
      `FAILED to spawn ${other} (projects/demo)`,
      `${lax} ships mode=direct-PR while the standing posture for strict is no-mistakes`,
      "records no delivery contract line",
    ];
    const started = await claim("a pair that fails is skipped; less rigor and an old brief are only remarked on")
      .refused(batch, { status: 1 }, `spawned ${lax}`, `spawned ${old}`)
      .value(complaintsOf(batch, said), "its complaints")
      .equals(said)
      .file(`state/${other}.meta`)
      .absent()
      .value(locksIn(check), "the locks")
      .equals([]);
    if (!started) return;

    for (const [id, project] of [
      [lax, "strict"],
      [old, "demo"],
    ] as const) {
      const { worktree } = await crew.started(id);
      const window = `firstmate:fm-${id}`;
      await claim(`the task on ${project} has the shared settings, in its record and in its worker's arguments`)
        .value(batch.stdout.split("\n"), "the lines printed")
        .contains(
          `spawned ${id} harness=claude kind=ship mode=direct-PR yolo=on window=${window} worktree=${worktree.dir}`,
        )
        .value(crew.settledMeta(id), "its record")
        .equals({
          window,
          endpoint_task_id: id,
          worktree: worktree.dir,
          project: path("projects", project),
          harness: "claude",
          kind: "ship",
          mode: "direct-PR",
          yolo: "on",
          tasktmp: `/tmp/fm-${id}`,
          model: "it's big",
          effort: "max",
        })
        .value(crew.argumentsOf(id), "its arguments")
        .equals(["--dangerously-skip-permissions", "--model", "it's big", "--effort", "max", "<brief>"])
        .value(crew.variablesOf(id, "PWD", "GOTMPDIR", "TRACEPARENT", "CLAUDE_CONFIG_DIR"), "its environment")
        .equals([worktree.dir, `/tmp/fm-${id}/gotmp`, undefined, undefined])
        .file(`/tmp/fm-${id}/gotmp`)
        .exists();
    }

    const scout = await crew.brief({ mode: "scout" });
    write("config/crew-harness", "grok\n");
    delete check.env.FM_SPAWN_NO_GUARD;
    const scouts = await spawn(`${scout}=projects/demo`, "--scout");
    await claim(
      "a batch of scouts warns of the missing watcher once, runs on the configured program, and records no delivery",
    )
      .succeeded(scouts, `spawned ${scout} harness=grok kind=scout window=`, "WATCHER DOWN")
      .lacks("watcher still down")
      .value(complaintsOf(scouts), "its complaints")
      .equals([])
      .file(`state/${scout}.meta`)
      .contains("kind=scout\n", "model=default\n", "effort=default\n")
      .lacks(/^(mode|yolo|home|backend|busy_gen)=/m);

    write("config/crew-dispatch.json", "{}\n");
    await refuses(
      "where there are dispatch rules, a batch must name its program",
      () => spawn(pair, "--scout"),
      "crew-dispatch.json is active",
    );
  },
);
