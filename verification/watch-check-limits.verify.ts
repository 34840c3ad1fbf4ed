import { chmodSync, rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { armWatch, sweepAtEnd } from "./support/sources.ts";
import { BEACON, RESTED, successiveWatchers } from "./support/watch-rounds.ts";
import { PATIENCE_SEC } from "./support/watcher.ts";

export default feature(
  {
    needs: ["perl", "ps", "bin/fm-watch.sh", "bin/fm-check-register.sh", "bin/fm-procevent-when.sh"],
    proves: ["fm-watch"],
  },
  async (check) => {
    const { bin, claim, exists, list, must, path, read, run, waitFor, write } = check;
    const { wake, rest, queued } = successiveWatchers(check);
    const script = (id: string, body: string) => {
      const file = write(`state/${id}.check.sh`, `#!/usr/bin/env bash\ncd "$FM_HOME"\n${body}\n`);
      chmodSync(file, 0o700);
      return file;
    };
    const approved = async (id: string, body: string) => {
      const file = script(id, body);
      await must(bin("fm-check-register.sh", id));
      return file;
    };

    const hung = await approved("hung", "echo $$ >hung.pid; exec sleep 600");
    const news = await approved("news", "[ ! -e hung.pid ] || echo deployed");
    const woke = await claim("a check that hangs is ended at its time limit, and the next one is still heard")
      .succeeded(wake({ FM_CHECK_TIMEOUT: "2" }))
      .equals(`check: ${news}: deployed\n`)
      .value(queued, "the new rows of the queue")
      .equals([`check ${news}: check: ${news}: deployed`])
      .value(async () => (await run("ps", "-o", "pid=", "-p", read("hung.pid").trim())).stdout, "the hung process")
      .equals("")
      .value(() => list("state").filter((name) => /^\.fm-(check-output|custom-check)/.test(name)), "scratch files")
      .equals([]);
    if (!woke) return;

    rmSync(hung);
    await claim("the next watcher does not run the checks again before they are due")
      .value(await rest(() => true, { FM_CHECK_INTERVAL: "3600" }), "the watcher")
      .equals(RESTED);

    rmSync(path("hung.pid"));
    for (const [id, what] of [
      ["news", "a check that is changed"],
      ["x-watch", "a script that is put in the place of the relay's poll"],
    ] as const) {
      rmSync(path(BEACON));
      const watching = wake();
      await waitFor("the watcher's first round", () => exists(BEACON), PATIENCE_SEC);
      const file = script(id, "touch unapproved-ran");
      const reason = `check: rejected unauthenticated state checks: ${file}`;
      await claim(`${what} under a running watcher is reported, and not run`)
        .succeeded(watching)
        .equals(`${reason}\n`)
        .value(queued, "the new rows of the queue")
        .equals([`check unauthenticated-state-checks: ${reason}`])
        .file("unapproved-ran")
        .absent();
      rmSync(file);
    }

    sweepAtEnd(check, check);
    await must(armWatch(check, "ci", ["true"], ["true"]));
    await claim("the watcher starts an armed watch, and wakes the first mate with its result")
      .succeeded(wake())
      .equals("check: process-event result captured: procevent:when-ci:1\n");
    await claim("a result that is still in the queue does not wake it a second time")
      .value(await rest(() => true), "the next watcher")
      .equals(RESTED);
  },
);
