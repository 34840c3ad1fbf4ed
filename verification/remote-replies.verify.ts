import { appendFileSync } from "node:fs";
import { feature } from "verify-ledger";
import { MATE, seededHost } from "./support/remote.ts";

const ADAPTER = "fm-procevent-remote-reply.sh";
const MIRROR = ["fm-procevent-remote-reply", "fm-remote-delta-read"];
const SOURCE = `remote-reply-${MATE}`;
const STATUS = `state/${MATE}.status`;
const COPY = `data/remote-secondmates/${MATE}/data/audit/report.md`;

export default feature(
  {
    needs: [
      "git",
      "perl",
      "ps",
      "tasks-axi",
      "bin/fm-remote-home-seed.sh",
      "bin/fm-on.sh",
      "bin/fm-remote-job-worker.sh",
      "bin/fm-procevent.sh",
      "bin/fm-procevent-remote-reply.sh",
      "bin/fm-remote-delta-read.sh",
      "bin/fm-remote-file.sh",
    ],
  },
  async (check) => {
    const { claim, read, write } = check;
    const { bin, home } = await seededHost(check);
    const log = `${home}/state/parent-replies.status`;
    // With the lines already there, one turn of the listener ends by itself.
    const listen = () => bin("fm-procevent.sh", "start", SOURCE);

    const armed = await claim("the first mate listens to a remote second mate, and to no unknown one", [
      "fm-procevent-remote-reply",
    ])
      .refused(await bin(ADAPTER, "arm", "stranger"), /not a configured remote route/)
      .succeeded(await bin(ADAPTER, "arm", MATE), `armed: ${SOURCE} offset=0`)
      .succeeded(bin("fm-procevent.sh", "list"), SOURCE);
    if (!armed) return;

    write(`${home}/data/audit/report.md`, "# Audit\nAll is well.\n");
    const written =
      'working: "Größe"\tisn\'t $HOME \u001b[31m\n\ndone: see data/audit/report.md\nneeds-decision: soup or';
    write(log, written);
    const first = `working: "Größe"\tisn't $HOME ?[31m\ndone: see ${COPY}\n`;
    const mirrored = await claim(
      "whole lines arrive in order, with control characters made harmless, and the log there is kept",
      [...MIRROR, "readme-secondmates"],
    )
      .succeeded(listen())
      .file(STATUS)
      .equals(first)
      .file(log)
      .equals(written);
    if (!mirrored) return;

    await claim("a document that a report names is copied here", ["fm-procevent-remote-reply", "fm-remote-file"])
      .file(COPY)
      .equals("# Audit\nAll is well.\n");

    await claim("handling the same delivery again adds nothing", ["fm-procevent-remote-reply"])
      .succeeded(
        bin(ADAPTER, "handle", MATE, "1", check.path(`state/procevent-inbox/${SOURCE}.1.result`)),
        "appended=0",
      )
      .file(STATUS)
      .equals(first);

    appendFileSync(log, " salad? See data/lost.md\n");
    await claim(
      "a half-written line arrives once it is complete, and a missing document is flagged without holding it up",
      MIRROR,
    )
      .succeeded(listen())
      .file(STATUS)
      .contains(
        `${first}needs-decision: soup or salad? See data/lost.md\nblocked `,
        /did not transfer .*data\/lost\.md/,
      );

    write(log, `${read(log).replace("working", "WORKING")}done: after the rewrite\n`);
    await claim("a rewritten log is reported as a blocker, and the listening stops", MIRROR)
      .succeeded(await listen())
      .file(STATUS)
      .contains(/^blocked .*continuity broke .*prefix-changed/m)
      .lacks("after the rewrite")
      .succeeded(bin("fm-procevent.sh", "list"))
      .lacks(SOURCE);
  },
);
