import { mkdirSync, rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { cleanRefusals, locksIn, whileLocked } from "./support/clean-refusal.ts";
import { setUpPaintedCrew } from "./support/painted-crew.ts";

const AMBIENT = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;

export default feature(
  { needs: ["git", "tmux", "bin/fm-brief.sh", "bin/fm-spawn.sh"], proves: ["fm-spawn"] },
  async (check) => {
    const { bin, claim, must, read, run, write } = check;
    const crew = setUpPaintedCrew(check);
    await crew.project();
    const id = await crew.brief();
    const meta = `state/${id}.meta`;
    const relaunch = () => bin("fm-spawn.sh", id, "--relaunch");
    await cleanRefusals(check)("a task that is not on record is not relaunched", relaunch, "needs an existing task");

    // What a session start leaves when tracing is on.
    write("state/.lock", "4242\n");
    write("state/.trace-context-effective", "4242 on\n");
    check.env.TRACEPARENT = AMBIENT;
    await must(crew.launch(id, "projects/demo", "grok", "--mode", "local-only", "--yolo", "on"));
    const { worktree, window, commit } = await crew.started(id);
    const { traceparent, ...untraced } = crew.settledMeta(id);
    await claim("a traced task starts a trace of its own, the same in its record and in its worker")
      .file(meta)
      .contains(/^traceparent=00-[0-9a-f]{32}-[0-9a-f]{16}-01$/m)
      .lacks(AMBIENT)
      .value(crew.variablesOf(id, "TRACEPARENT"), "the worker's carrier")
      .equals([traceparent]);

    await commit({ "greeting.txt": "Ahoy\n" });
    const draft = write(`${worktree.dir}/README.md`, "Half done\n");
    const work = async () => [await worktree.head(), read(draft)];
    const [before, record] = [await work(), `${read(meta)}pr=7\n`];
    const refuses = cleanRefusals(check, async () => [await work(), crew.workerLog(id)]);
    await refuses("a worker that still runs gets no second one beside it", relaunch, "endpoint reads 'alive'");
    await crew.stop(id);
    await whileLocked(check, `state/.control-${id}.lock`, () =>
      refuses("a task that is being stopped or replaced is left alone", relaunch, "another lifecycle action"),
    );

    const zellij = "window=s:2\nbackend=zellij\nzellij_session=s\nzellij_tab_id=1\nzellij_pane_id=2";
    for (const [damage, key, line, says] of [
      ["another task's name", "endpoint_task_id", "endpoint_task_id=other", "belongs to task other"],
      ["another task's window", "window", "window=firstmate:fm-other", "does not belong to task"],
      ["a copy that is gone", "worktree", `worktree=${worktree.dir}-gone`, "-gone' is missing"],
      ["no program", "harness", "harness=", "has no recorded harness"],
      ["a back end that cannot show the worker gone", "window", zellij, "no recovery-grade agent-state classifier"],
    ] as const) {
      write(meta, record.replace(new RegExp(`^${key}=.*`, "m"), line));
      await refuses(`a record with ${damage} is refused, and the work is kept`, relaunch, says);
    }
    write(meta, record);

    const moveShell = async (folder: string) => {
      await must(run("tmux", "send-keys", "-t", window, `cd ${folder}`, "Enter"));
    };
    await moveShell("..");
    await refuses("no worker starts in a shell that has left the copy", relaunch, "not its recorded worktree");
    await moveShell("-");

    const { spawn_gen: firstToken } = crew.meta(id);
    const grokKey = `${check.userHome}/.grok/hooks/fm-turn-end.d/${read(`state/${id}.grok-turnend-token`).trim()}`;
    const switched = await claim(
      "a relaunch changes the program and keeps the work, the trace and the rest of the record",
    )
      .succeeded(crew.launch(id, "--relaunch", "--harness", "opencode"), "harness=opencode kind=ship mode=local-only")
      .value(() => crew.settledMeta(id), "the record")
      .equals({ ...untraced, harness: "opencode", pr: "7", traceparent })
      .file(meta)
      .contains(/^spawn_gen=s\d/m)
      .lacks(`spawn_gen=${firstToken}\n`, /^harness=[\s\S]*^harness=/m)
      .value(() => crew.variablesOf(id, "PWD", "TRACEPARENT"), "the worker's environment")
      .equals([worktree.dir, traceparent])
      .value(work, "the work")
      .equals(before)
      .value(() => locksIn(check), "the locks")
      .equals([]);
    if (!switched) return;
    await claim("nothing of the former program's hook is left")
      .value([grokKey, `${worktree.dir}/.fm-grok-turnend`, `state/${id}.grok-turnend-token`].filter(check.exists))
      .equals([]);

    await crew.stop(id);
    const current = read(meta);
    const obstacle = write(`${worktree.dir}/.claude`, "A file where the hooks' folder belongs\n");
    await claim("a relaunch that fails half way keeps the record, and does not leave the task marked busy")
      .refused(bin("fm-spawn.sh", id, "--relaunch", "--harness", "claude"), { status: 1, says: ".claude" })
      .file(meta)
      .equals(current)
      .value(() => check.list("state").filter((name) => name.includes(id)), "the task's files")
      .equals([`${id}.meta`])
      .value(work, "the work")
      .equals(before);
    rmSync(obstacle);

    const plugin = `${worktree.dir}/.opencode/plugins/fm-busy-state.js`;
    mkdirSync(plugin);
    await refuses(
      "no worker starts while the old hook cannot be removed",
      relaunch,
      "could not retire opencode wiring",
    );
    rmSync(plugin, { recursive: true });

    write("config/crew-harness", "codex\n");
    write("state/.trace-context-effective", "4242 off\n");
    await claim("a plain relaunch keeps the task's program, and drops the trace once tracing is off")
      .succeeded(crew.launch(id, "--relaunch"))
      .value(() => crew.settledMeta(id), "the record")
      .equals({ ...untraced, harness: "opencode", pr: "7" })
      .value(() => crew.variablesOf(id, "TRACEPARENT"), "the worker's carrier")
      .equals([undefined])
      .file(plugin)
      .contains("FmBusyState");
  },
);
