import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { underPrimary } from "./support/primary.ts";

const ROWS = ["fm-harness"];

export default feature(
  { needs: ["git", "tmux", "bin/fm-harness.sh", "bin/fm-brief.sh", "bin/fm-spawn.sh"] },
  async (check) => {
    const { claim, write } = check;
    const crew = setUpCrew(check);
    const codex = check.using({ under: underPrimary(check) });
    const ask = (...args: string[]) => codex.bin("fm-harness.sh", ...args);

    const detected = await claim("the first mate's own agent program is found among its ancestors", ROWS)
      .succeeded(ask())
      .equals("codex\n")
      .succeeded(check.using({ under: underPrimary(check, "opencode") }).bin("fm-harness.sh"))
      .equals("opencode\n");
    if (!detected) return;
    await claim("a program's own marker in the environment counts before ancestry", ROWS)
      .succeeded(codex.using({ env: { CLAUDECODE: "1" } }).bin("fm-harness.sh"))
      .equals("claude\n");
    await claim("with nothing configured, workers run on what the first mate runs on", ROWS)
      .succeeded(ask("crew"))
      .equals("codex\n");

    write("config/crew-harness", " claude\r\n");
    await claim("the crew's setting decides for workers and second mates, stray spaces or not", ROWS)
      .succeeded(ask("crew"))
      .equals("claude\n")
      .succeeded(ask("secondmate"))
      .equals("claude\n");
    write("config/secondmate-harness", "# for second mates\n\n\tpi  large-model high\r\nignored line");
    await claim("second mates can have a program, model and effort of their own", ROWS)
      .succeeded(ask("secondmate"))
      .equals("pi\n")
      .succeeded(ask("secondmate-model"))
      .equals("large-model\n")
      .succeeded(ask("secondmate-effort"))
      .equals("high\n");

    await crew.project();
    const id = await crew.brief({ mode: "scout" });
    const spawn = (...flags: string[]) => codex.bin("fm-spawn.sh", id, "projects/demo", "--scout", ...flags);
    await claim("an unknown program is refused, and no other is started in its place", ["fm-spawn"])
      .refused(spawn("--harness", "clawed"), "unknown harness")
      .file(`state/${id}.meta`)
      .absent();
    await claim("a spawn that names no program starts the configured one, with the model asked for", [
      ...ROWS,
      "fm-spawn",
    ])
      .succeeded(spawn("--model", "small model"), "harness=claude")
      .value(() => crew.workerLaunch(id), "the worker's arguments")
      .contains("--dangerously-skip-permissions\n", "--model\nsmall model\n")
      .within(15);
  },
);
