import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { feature } from "verify-ledger";
import { MATE, seededHost } from "./support/remote.ts";
import { addWork, BACKLOG, SHARED_PREFERENCES } from "./support/secondmate.ts";

const OUTBOX = `data/handoff/${MATE}.outbox.md`;
const SHARED = "data/captain-shared.md";
const TITLE = 'Update the café\'s "Größe" list';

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
      "bin/fm-backlog-handoff.sh",
      "bin/fm-backlog-receive.sh",
      "bin/fm-remote-file.sh",
      "bin/fm-remote-inherit-push.sh",
      "bin/fm-remote-inherit.sh",
    ],
    timeoutSec: 900,
  },
  async (check) => {
    const { claim, list, read, write } = check;
    const { bin, behave, home, using } = await seededHost(check);
    await addWork(check, check.home, "prices", TITLE);

    behave("offline");
    await claim("work for a host that is down leaves the backlog and waits in an outbox", ["fm-backlog-handoff"])
      .refused(bin("fm-backlog-handoff.sh", MATE, "prices"), /outbox preserved/)
      .file(OUTBOX)
      .contains(TITLE)
      .file(BACKLOG)
      .lacks(TITLE)
      .file(`${home}/${BACKLOG}`)
      .lacks(TITLE);

    behave("hangs-up-after-fm-backlog-receive.sh");
    await claim("the work arrives, and the outbox stays while the host's confirmation is lost", [
      "fm-backlog-handoff",
      "fm-remote-file",
      "fm-backlog-receive",
    ])
      .refused(bin("fm-backlog-handoff.sh", "--resume-pending"), /receipt .* completion is unknown/)
      .file(`${home}/${BACKLOG}`)
      .contains(TITLE)
      .file(OUTBOX)
      .contains(TITLE);

    behave();
    await claim("delivering it again clears the outbox and does not double the work", [
      "fm-backlog-handoff",
      "fm-backlog-receive",
    ])
      .succeeded(bin("fm-backlog-handoff.sh", "--resume-pending"), "moved=0 already=1")
      .value(() => read(`${home}/${BACKLOG}`).match(/^- \[ \] \S+/gm), "its items")
      .equals(["- [ ] prices"])
      .file(OUTBOX)
      .absent()
      .file(`${home}/state/handoff/${MATE}.outbox.md`)
      .absent();

    write("config/crew-harness", "codex\n");
    write("config/secondmate-harness", "claude\n");
    write(SHARED, SHARED_PREFERENCES);
    write(`${home}/config/backend`, "zellij\n");
    write(`${home}/${SHARED}`, "The second mate's own edit\n");
    await claim("the shared settings there become the captain's, and the first mate's own stay here", [
      "fm-remote-inherit-push",
      "fm-remote-inherit",
    ])
      .succeeded(bin("fm-remote-inherit-push.sh", MATE, "2"), "pushed: config/crew-harness", "removed: config/backend")
      .file(`${home}/config/crew-harness`)
      .equals("codex\n")
      .file(`${home}/config/backend`)
      .absent()
      .file(`${home}/config/secondmate-harness`)
      .absent();

    const setAside = () => list(`${home}/data`).filter((name) => name.includes("quarantine"));
    await claim("shared preferences arrive read-only, and an edit made there is set aside", ["fm-remote-inherit"])
      .file(`${home}/${SHARED}`)
      .equals(SHARED_PREFERENCES)
      .value(() => statSync(`${home}/${SHARED}`).mode & 0o222, "its write permissions")
      .equals(0)
      .value(() => setAside().map((name) => read(`${home}/data/${name}`)), "what was set aside")
      .equals(["The second mate's own edit\n"]);

    await claim("an older push cannot undo a newer one", ["fm-remote-inherit-push", "fm-remote-inherit"]).refused(
      bin("fm-remote-inherit-push.sh", MATE, "1"),
      /superseded/,
    );

    const { bin: withInput } = using({ input: "new\n" });
    const payload = ["4", createHash("sha256").update("new\n").digest("hex"), "3"];
    const charter = read(`${home}/data/charter.md`);
    await claim("neither way in can write any other file of the remote home", ["fm-remote-inherit", "fm-remote-file"])
      .refused(
        await withInput("fm-on.sh", MATE, "fm-remote-inherit.sh", "put", "data/charter.md", ...payload),
        /not inherited material/,
      )
      .refused(
        withInput("fm-on.sh", MATE, "fm-remote-file.sh", "put", "data/charter.md", "100", ...payload),
        /put is confined/,
      )
      .file(`${home}/data/charter.md`)
      .equals(charter);
  },
);
