import { statSync } from "node:fs";
import { feature } from "verify-ledger";
import { cleanRefusals, complaintsOf } from "./support/clean-refusal.ts";
import { CURSOR, setUpPaintedCrew } from "./support/painted-crew.ts";

const box = (text: string) => ["╭──────────╮", `│ > ${text.padEnd(7)}${CURSOR}│`, "╰──────────╯"];
const WELCOME = ["Welcome to Kimi Code!", ...box("")];

export default feature(
  { needs: ["git", "tmux", "python3", "jq", "bin/fm-brief.sh", "bin/fm-spawn.sh"], proves: ["fm-spawn"] },
  async (check) => {
    const { claim, path, read, run, userHome, write } = check;
    if ((await run("python3", "-c", "import tomllib")).status !== 0) check.skip("needs python3 with tomllib");
    const crew = setUpPaintedCrew(check);
    await crew.project();
    const id = await crew.brief({ mode: "scout" });
    const spawn = () => crew.launch(id, "projects/demo", "--scout", "--harness=kimi", "--model=k2", "--effort=low");
    const pointer = `Read the brief at ${path(`data/${id}/brief.md`)} and follow it exactly.`;

    const settings = write(`${userHome}/.kimi-code/config.toml`, "model = [unclosed\n");
    await cleanRefusals(check, async () => [read(settings), await crew.windows()])(
      "where its hook cannot be installed Kimi is not started, and its settings are kept",
      spawn,
      "refusing Kimi spawn",
    );

    write(settings, "model = 'k2'\n");
    crew.paint(id, WELCOME, ["✨ Read the brief at …", ...box("")]);
    const started = await claim("Kimi starts bare, and is told where its brief is once it is ready")
      .succeeded(spawn(), `spawned ${id} harness=kimi`)
      .value(() => crew.argumentsOf(id), "its arguments")
      .equals(["--model", "k2", "--auto"])
      .value(() => crew.workerLog(id), "its log")
      .equals(["<started>", pointer])
      .file(`state/${id}.status`)
      .absent();
    if (!started) return;
    const { worktree } = await crew.started(id);
    const token = read(`state/${id}.kimi-turnend-token`).trim();
    const key = `${userHome}/.kimi-code/fm-turn-end.d/${token}`;
    await claim("its copy points, out of git's sight, to a private key that names the task's turn marker")
      .file(`${worktree.dir}/.fm-kimi-turnend`)
      .equals(`token=${token}\n`)
      .file(key)
      .equals(`${path(`state/${id}.turn-ended`)}\n`)
      .value(statSync(key).mode & 0o777, "the key's mode")
      .equals(0o600)
      .value(() => worktree.git("status", "--porcelain"), "the copy's changes")
      .equals("");

    const fails = async (text: string, why: string, env: Record<string, string>, heard: string[]) => {
      await crew.stop(id);
      write(`state/${id}.status`, "");
      const earlier = crew.workerLog(id).length;
      const ran = await check.using({ env }).bin("fm-spawn.sh", id, "--relaunch");
      await claim(text)
        .refused(ran, { status: 1 })
        .value(complaintsOf(ran, [why]), "its complaints")
        .equals([why])
        .file(`state/${id}.status`)
        .equals(`failed: ${why}\n`)
        .value(() => crew.workerLog(id).slice(earlier), "the new worker's log")
        .equals(heard)
        .within(15);
    };
    // The old screen, which would pass for a ready one, is painted over before the worker exits.
    const wipe = async () => {
      crew.paint(id, ["Please sign in"], ["Please sign in"]);
      await check.must(run("tmux", "send-keys", "-t", `=firstmate:=fm-${id}`, "Enter"));
      await check.waitFor("a wiped screen", () => crew.workerLog(id).at(-1) === "<Enter>");
      await check.must(run("tmux", "clear-history", "-t", `=firstmate:=fm-${id}`));
    };
    await wipe();
    await fails(
      "a Kimi that never gets ready is told nothing, and the task is marked failed",
      "kimi did not show a verified ready signal before brief delivery",
      { FM_KIMI_READY_POLLS: "2" },
      ["<started>"],
    );
    crew.paint(id, box(""), ["context: 0.0%", ...box("")]);
    await fails(
      "a Kimi that shows no sign of the brief is told once, and the task is marked failed",
      "kimi brief pointer delivery was not confirmed",
      { FM_KIMI_DELIVERY_POLLS: "2" },
      ["<started>", pointer],
    );
  },
);
