import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { feature } from "verify-ledger";
import { setUpFleet } from "./support/finished.ts";
import { FORCE, teardownClaims } from "./support/teardown.ts";
import { without } from "./support/without.ts";

const UNREADABLE = {
  fails: "exit 1",
  "names a process by no number": "echo pserver",
  "names a folder before any process": "echo n/",
  "prints something else": "echo no table",
};

export default feature({ needs: ["git", "tmux", "lsof", "ps", "bin/fm-teardown.sh"] }, async (check) => {
  const { exists, tmp, using, waitFor, write } = check;
  const fleet = await setUpFleet(check);
  const { refuses, removes } = teardownClaims(check, fleet);
  const project = await fleet.crew.project();
  const sleeper = (name: string, ignores: string) => {
    const script = `${ignores && `trap "" ${ignores};`} echo $$ >"$0.new"; mv "$0.new" "$0"; exec sleep 900`;
    return ["sh", "-c", script, join(tmp, name)];
  };
  const pidOf = async (name: string) => {
    await waitFor(`the start of ${name}`, () => exists(join(tmp, name)));
    return check.read(join(tmp, name)).trim();
  };
  const leave = async (name: string, cwd: string, ignores = "") => {
    mkdirSync(cwd, { recursive: true });
    const [program = "", ...args] = sleeper(name, ignores);
    let fate = "running";
    const { ended } = using({ cwd, quiet: true }).start(program, ...args);
    void ended.then(({ exit }) => {
      fate = "signal" in exit ? String(exit.signal) : exit.kind;
    });
    return { pid: await pidOf(name), fate: () => fate };
  };

  const task = await fleet.task("menu", project);
  const server = await leave("server", join(task.worktree.dir, "site"));
  const stubborn = await leave("stubborn", task.tmp, "TERM");
  const neighbour = await leave("neighbour", `${task.tmp}s`);
  const fates = () => [server, stubborn, neighbour].map(({ fate }) => fate());
  const RUNNING = ["running", "running", "running"];

  write(`${task.worktree.dir}/draft.txt`, "half done\n");
  await refuses("a refused teardown ends no process", task.id, ["uncommitted changes", "present", "Commit them"])
    .value(fates, "the processes")
    .equals(RUNNING);
  for (const [how, script] of Object.entries(UNREADABLE)) {
    const lsof = check.standIn("lsof", script);
    const says = `cannot determine leaked processes under ${task.worktree.dir} for menu`;
    await refuses(`even --force stops when lsof ${how}`, task.id, says, FORCE)
      .value(fates, "the processes")
      .equals(RUNNING);
    rmSync(lsof);
  }
  const both = [server.pid, stubborn.pid].sort((a, b) => Number(a) - Number(b)).join(" ");
  await removes("its processes are asked to end, and then made to; the neighbour runs on", task, {
    ...FORCE,
    says: [
      `reaping leaked worktree process(es) for menu: ${both}`,
      `force-killing leaked worktree process(es) for menu: ${stubborn.pid}`,
    ],
  })
    .value(fates, "the processes")
    .equals(["SIGTERM", "SIGKILL", "running"]);

  const second = await fleet.task("wine", project);
  const watcher = await leave("watcher", second.worktree.dir);
  await removes("a process is also found and ended where there is no /proc", second, {
    via: using({ env: { FM_PROC_ROOT_OVERRIDE: join(tmp, "no-proc") } }),
    says: [`reaping leaked worktree process(es) for wine: ${watcher.pid}`],
  })
    .value(watcher.fate, "the process")
    .equals("SIGTERM");

  const noLsof = without(check, "lsof");
  const noting = `trap 'echo TERM >"$0.signal"; exit' TERM; echo $$ >"$0.new"; mv "$0.new" "$0"; sleep 900 & wait`;
  const plain = await fleet.task("tea", project, {}, { command: ["sh", "-c", noting, join(tmp, "plain")] });
  await removes("without lsof, what runs in the task's window is asked to end", plain, {
    via: noLsof,
    says: [`reaping leaked worktree process group for tea: ${await pidOf("plain")}`],
    // tmux 3.3a at times leaves an ended process unreaped, and firstmate then says that it force-kills that.
    only: /^(?!teardown: force-killing)/,
  })
    .value(() => check.read(join(tmp, "plain.signal")), "the signal that it got")
    .equals("TERM\n");
  const deaf = await fleet.task("cake", project, {}, { command: sleeper("deaf", "TERM HUP") });
  const pid = await pidOf("deaf");
  const state = async () => (await check.run("ps", "-o", "stat=", "-p", pid)).stdout;
  await removes("and made to, when it would outlive the window", deaf, {
    via: noLsof,
    says: ["reaping", "force-killing"].map((verb) => `${verb} leaked worktree process group for cake: ${pid}`),
  })
    .value(state, "its state in ps")
    .lacks(/^[^Z]/)
    .value(neighbour.fate, "the neighbour")
    .equals("running");
});
