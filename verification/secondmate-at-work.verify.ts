import { feature } from "verify-ledger";
import { setUpCrew } from "./support/crew.ts";
import { besideHome, CHARTER, SHARED_PREFERENCES } from "./support/secondmate.ts";

const NOTE = '-n "Größe" isn\'t 100%s';

export default feature(
  {
    needs: [
      "git",
      "tmux",
      "bin/fm-home-seed.sh",
      "bin/fm-spawn.sh",
      "bin/fm-send.sh",
      "bin/fm-secondmate-report.sh",
      "bin/fm-config-push.sh",
      "bin/fm-stow-cascade.sh",
    ],
  },
  async (check) => {
    const { claim, must, path, read, write } = check;
    const crew = setUpCrew(check);
    const { bin, using } = check.using({ root: await check.privateCopy() });
    const [id, mate] = [crew.taskId("menus"), besideHome(check, "mate's home")];
    const heard = () => crew.workerLog(id).join("\n");
    await must(using({ env: CHARTER }).bin("fm-home-seed.sh", id, mate, "--no-projects"));

    await claim("a home whose notes cannot be measured is named as an exception", ["fm-stow-cascade"])
      .refused(bin("fm-stow-cascade.sh"), { status: 3, says: `secondmate=${id}` })
      .contains("transport=unavailable", "exceptions=1");

    write("config/startup-memory-budget", "1000\n");
    write("config/backlog-backend", "manual\n");
    const started = await claim("a second mate starts in its own home, with the captain's settings", [
      "fm-spawn",
      "readme-secondmates",
    ])
      .succeeded(bin("fm-spawn.sh", id, "--secondmate", "--harness", "codex"), "kind=secondmate")
      .file(`state/${id}.meta`)
      .contains(`home=${mate}\n`)
      .file(`${mate}/config/backlog-backend`)
      .equals("manual\n");
    if (!started) return;
    const { window } = await crew.started(id);

    const request = () => /corr=([0-9a-f]{16})/.exec(heard())?.[1] ?? "none";
    await claim("a request reaches it with a token, and the answer is awaited on disk", ["fm-send"])
      .succeeded(bin("fm-send.sh", id, "Check the prices"))
      .value(heard, "what it was told")
      .contains(/corr=[0-9a-f]{16}.*Check the prices/)
      .value(() => read(`state/pending-replies/${request()}`), "the awaited answer")
      .contains(`task_id=${id}`, "phase=awaiting_report");

    const inMateHome = using({ root: mate, cwd: mate, env: { FM_HOME: mate } });
    const status = path(`state/${id}.status`);
    const report = (...args: string[]) => inMateHome.bin("fm-secondmate-report.sh", ...args);
    await claim("its reports carry that token to the first mate's home, and one with a bad token is refused", [
      "fm-secondmate-report",
    ])
      .succeeded(await report(status, "working", request(), NOTE))
      .refused(await report(status, "done", "12345", "Lost"), /16 hex characters/)
      .succeeded(report("--doc", status, "done", `corr=${request()}`, "data/prices.md", "All correct"))
      .file(status)
      .equals(
        `working [corr=${request()}]: ${NOTE} (via-helper)\ndone [corr=${request()}]: All correct (data/prices.md via-helper)\n`,
      );

    write("config/crew-harness", "claude\n");
    write("config/secondmate-harness", "codex\n");
    write("data/captain-shared.md", SHARED_PREFERENCES);
    await must(check.run("rm", "config/backlog-backend"));
    const notices = () => [...heard().matchAll(/CONFIG_REREAD: (.*)/g)].map(([, file]) => read(file ?? ""));
    await claim("changed settings reach the running second mate, which is told to read them", ["fm-config-push"])
      .succeeded(bin("fm-config-push.sh"), "crew-harness: pushed", "config-reread: sent")
      .file(`${mate}/config/crew-harness`)
      .equals("claude\n")
      .file(`${mate}/data/captain-shared.md`)
      .equals(SHARED_PREFERENCES)
      .file(`${mate}/config/backlog-backend`)
      .absent()
      .file(`${mate}/config/secondmate-harness`)
      .absent()
      .value(notices, "what it was told to read")
      .contains(/crew-harness[\s\S]*claude/);

    await claim("with nothing changed it is not disturbed", ["fm-config-push"])
      .succeeded(bin("fm-config-push.sh"), "crew-harness: unchanged")
      .lacks("config-reread")
      .value(() => notices().length, "the number of notices")
      .equals(1);

    write(`${mate}/data/learnings.md`, "é".repeat(1500));
    await claim("its start-up notes are measured against its own budget, and it is to be asked to tidy them", [
      "fm-stow-cascade",
    ]).succeeded(bin("fm-stow-cascade.sh"), "learnings.md bytes=3000", "budget_status=over-budget", "transport=agent");

    await must(check.run("tmux", "kill-window", "-t", window));
    await claim("once it has stopped, its notes are to be tidied in place", ["fm-stow-cascade"]).succeeded(
      bin("fm-stow-cascade.sh"),
      `home=${mate}`,
      "transport=direct",
    );
  },
);
