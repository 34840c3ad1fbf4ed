import { feature } from "verify-ledger";

export default feature(
  { needs: ["jq", "perl", "bin/fm-bearings-snapshot.sh", "bin/fm-bearings-board.sh"] },
  async (check) => {
    const { bin, claim, must, read, run, standIn, write } = check;
    const [snapshot, board] = [["fm-bearings-snapshot"], ["fm-bearings-board"]];
    const tasks = (...args: string[]) => must(run("tasks-axi", ...args));
    const pr = "https://github.com/example/demo/pull/7";
    standIn("gh", 'touch "$FM_HOME/gh-ran"; exit 1');
    standIn("lavish-axi", 'printf "%s\\n" "$@" >> "$FM_HOME/lavish.log"');

    await tasks("add", "colour", 'Pick the "café" colour');
    await tasks("hold", "colour", "--kind", "captain", "--reason", "red or blue");
    await tasks("add", "launch", "Choose a launch day");
    await tasks("hold", "launch", "--kind", "captain", "--reason", "not yet", "--until", "2999-01-01");
    await tasks("add", "paint", "Paint the shop", "--blocked-by", "colour");
    await tasks("add", "sign", "Hang the sign");
    await tasks("done", "sign", "--pr", pr);
    await tasks("add", "lost", "Work with no worker", "--start");
    const backlog = read("data/backlog.md");

    const json = await bin("fm-bearings-snapshot.sh", "--json");
    const listed =
      (section: string, ...fields: string[]) =>
      (): string[] =>
        JSON.parse(json.stdout)[section].map((row: Record<string, string>) =>
          fields.map((field) => row[field]).join(" | "),
        );
    await claim("only the decision that is due waits on the captain", snapshot)
      .succeeded(json)
      .value(listed("decisions_open", "id", "summary"))
      .equals(['colour | Pick the "café" colour: red or blue']);
    await claim("queued work says which task or date it waits for", snapshot)
      .value(listed("gates", "id", "blocked_by", "reason"))
      .contains("paint | colour | -", "launch | - | until 2999-01-01: not yet");
    await claim("landed work comes with its full link", snapshot)
      .value(listed("landed", "what", "artifact"))
      .equals([`Hang the sign | ${pr}`]);
    await claim("work with no worker is disclosed as a gap, and not shown as under way", snapshot)
      .value(listed("in_flight", "id"))
      .equals([])
      .value(listed("omitted", "surface"))
      .contains(/no child metadata: 1/);
    await claim("the compact form says the same, asks GitHub nothing and leaves the backlog alone", snapshot)
      .succeeded(bin("fm-bearings-snapshot.sh"), "decisions_open[1]", 'Pick the \\"café\\" colour', pr, "not_requested")
      .file("gh-ran")
      .absent()
      .file("data/backlog.md")
      .equals(backlog);

    const page = ".lavish/bearings-board.html";
    const payload = (title: string, more = {}) => ({
      schema: "fm-bearings-board.v1",
      home: "main",
      generated: "2026-01-01T00:00:00Z",
      prs_live: false,
      captains_call: [
        { key: "colour", type: "decision", repo: "demo", title, options: [{ value: "red", label: "Red" }], ...more },
      ],
      underway: [],
      landed: [],
      charted: [],
    });
    const build = (data: object) => bin("fm-bearings-board.sh", "build", write("board.json", JSON.stringify(data)));
    const onPage = (): unknown =>
      JSON.parse(/<script id="bearings-data"[^>]*>(.*?)<\/script>/s.exec(read(page))?.[1] ?? "");

    const awkward = payload('Close </script> or "keep" $1 & \\n?\n\tcafé');
    const first = await build(awkward);
    await claim("the board carries the question word for word, even one that looks like markup", board)
      .succeeded(first, "served:")
      .value(onPage, "the page's data")
      .equals(awkward)
      .file("lavish.log")
      .contains(page);
    const source = /^armed: (.+)$/m.exec(first.stdout)?.[1];
    await claim("the board's answers are listened for, and tied to the captain's decisions", board)
      .succeeded(first, `bound: ${source}`)
      .file(`state/procevent/${source}.source`)
      .contains("poll", page)
      .value(() => check.list("state/decision-bindings"))
      .contains(new RegExp(`^${source}`));

    const plain = payload("Red or blue?");
    await claim("a second build replaces the page and adds no second listener", board)
      .succeeded(build(plain), `already-armed: ${source}`)
      .value(onPage, "the page's data")
      .equals(plain);
    await claim("a link that is not https, or advice for an option not offered, is refused and the page kept", board)
      .refused(build(payload("Merge?", { pr_url: "ftp://example.invalid/7" })), /does not satisfy/)
      .refused(build(payload("Which?", { recommend_value: "green" })), /does not satisfy/)
      .value(onPage, "the page's data")
      .equals(plain);
  },
);
