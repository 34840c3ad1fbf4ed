import { feature } from "verify-ledger";
import { HOST, MATE, QUEUE, readyHost } from "./support/remote.ts";
import { CHARTER_TEXT, REGISTRY } from "./support/secondmate.ts";

const TRANSPORT = ["fm-on", "fm-remote-entrypoint", "fm-remote-job-worker"];
const CONTROL = "fm-remote-secondmate-control.sh";
const AWKWARD = 'data/the "Größe" isn\'t $(date); *.md';

export default feature(
  {
    needs: [
      "git",
      "perl",
      "ps",
      "tasks-axi",
      "bin/fm-remote-home-seed.sh",
      "bin/fm-remote-home-provision.sh",
      "bin/fm-on.sh",
      "bin/fm-remote-entrypoint.sh",
      "bin/fm-remote-job-worker.sh",
      "bin/fm-remote-file.sh",
      "bin/fm-remote-secondmate-control.sh",
    ],
  },
  async (check) => {
    const { claim, list, repo, repoAt, write } = check;
    const host = await readyHost(check);
    const { account, code, home, on, seed } = host;
    const demo = await repo("projects/demo", { origin: true, files: { "menu.txt": "soup\n" } });
    // Firstmate takes no origin with a space in it, and the temp folder may have one.
    const origin = `file://${encodeURI(demo.origin ?? "")}`;
    write("data/projects.md", "- demo [direct-PR] - the site\n");

    await claim("a project that the host cannot clone leaves no home there and no route here", [
      "fm-remote-home-seed",
      "fm-remote-home-provision",
    ])
      .refused(seed(`demo=${origin}.gone`), /could not clone project demo/)
      .file(home)
      .absent()
      .file(REGISTRY)
      .absent();

    host.behave("offline");
    await claim("a host that cannot be reached keeps its route, and gets no substitute on this machine", [
      "fm-remote-home-seed",
      "fm-on",
      "readme-secondmates",
    ])
      .refused(await seed(`demo=${origin}`), /completion is unknown/)
      .file(REGISTRY)
      .contains(`(host: ${HOST}; root: ${code}; home: ${home};`)
      .refused(on(CONTROL, "state", MATE), { status: 255, says: "connection refused" })
      .file(home)
      .absent();
    host.behave("ready");

    const seeded = await claim(
      "once it answers, the same command builds the home, whose charter reports to a log there",
      ["fm-remote-home-seed", "fm-remote-home-provision", ...TRANSPORT, "readme-secondmates"],
    )
      .succeeded(seed(`demo=${origin}`), `home=${HOST}:${home}`)
      .file(`${home}/.fm-secondmate-home`)
      .equals(`${MATE}\n`)
      .file(`${home}/.fm-secondmate-parent`)
      .contains("route=remote")
      .file(`${home}/projects/demo/menu.txt`)
      .equals("soup\n")
      .file(`${home}/data/charter.md`)
      .contains(CHARTER_TEXT, "state/parent-replies.status")
      .lacks(`state/${MATE}.status`)
      .value(() => check.read(REGISTRY).match(/^- \S+/gm), "the routes")
      .equals([`- ${MATE}`]);
    if (!seeded) return;

    write(`${home}/${AWKWARD}`, "tab\there\nno final newline");
    await claim("arguments and output cross unchanged, and a finished job leaves the queue", [
      "fm-remote-file",
      ...TRANSPORT,
    ])
      .succeeded(host.bin("fm-on.sh", HOST, "fm-remote-file.sh", "get", AWKWARD))
      .equals("tab\there\nno final newline")
      .value(() => list(`${account}/${QUEUE}/jobs`), "the queue")
      .equals([]);

    write(`${account}/private.md`, "not for the first mate");
    await claim("a file outside the remote home is not handed out", ["fm-remote-file"])
      .refused(on("fm-remote-file.sh", "get", "../private.md"), { status: 1, says: "traversal is not allowed" })
      .lacks("not for");

    await claim("only firstmate's own scripts are sent, and only to a known route", ["fm-on"])
      .refused(on("touch", `${account}/ran`), /fm-\*\.sh namespace/)
      .refused(host.bin("fm-on.sh", "elsewhere", CONTROL, "state", MATE), /no remote secondmate/)
      .file(`${account}/ran`)
      .absent();

    // The first mate's side has a script that the host has only as a stray file.
    const [newer, script] = [await check.privateCopy(), '#!/bin/sh\ntouch "$FM_HOME/ran"\n'];
    for (const root of [newer, code]) write(`${root}/bin/fm-new.sh`, script);
    await repoAt(newer).git("add", "bin/fm-new.sh");
    await claim("the host runs no script that its own copy of firstmate does not track", ["fm-remote-entrypoint"])
      .refused(
        host.using({ root: newer }).bin("fm-on.sh", MATE, "fm-new.sh"),
        /not tracked by the configured remote root/,
      )
      .file(`${home}/ran`)
      .absent();

    await claim("the host says that the second mate is not started, and answers for no other")
      .succeeded(await on(CONTROL, "state", MATE))
      .equals("missing\n")
      .refused(on(CONTROL, "state", "other"), `belongs to ${MATE}`);

    const latest = await repoAt(code).commit({ "NEWS.md": "A newer firstmate\n" });
    await claim("the remote home follows the host's copy of firstmate forward")
      .succeeded(on(CONTROL, "sync", MATE), `synced: ${latest}`)
      .value(() => repoAt(home).head(), "its commit")
      .equals(latest);

    await repoAt(code).commit({ "NEWS.md": "Newer still\n" });
    write(`${home}/NEWS.md`, "The second mate's edit\n");
    await claim("a remote home with changes of its own is left as it is")
      .refused(on(CONTROL, "sync", MATE), /dirty/)
      .file(`${home}/NEWS.md`)
      .equals("The second mate's edit\n");
  },
);
