import { feature } from "verify-ledger";

const ROWS = ["fm-brief"];

export default feature({ needs: ["bin/fm-brief.sh"] }, async ({ bin, run, using, claim, must, path, read, write }) => {
  const brief = (...args: string[]) => bin("fm-brief.sh", ...args);

  const written = await claim("a brief has room for the task, the safety rules and what counts as done", [
    ...ROWS,
    "agents-11-brief",
  ])
    .succeeded(brief("greet", "demo", "--mode", "local-only"), "data/greet/brief.md")
    .file("data/greet/brief.md")
    .contains(
      /^\{TASK\}$/m,
      "worktree of demo",
      "Verify isolation",
      "Never push to any remote",
      "ready in branch fm/greet",
    );
  if (!written) return;

  await claim("each way of delivery gets its own contract and instructions", [...ROWS, "agents-7-delivery-mode"])
    .succeeded(brief("direct", "demo", "--mode=direct-PR"))
    .succeeded(brief("checked", "demo", "--mode", "no-mistakes"))
    .file("data/greet/brief.md")
    .contains(/^Delivery contract: mode=local-only$/m)
    .file("data/direct/brief.md")
    .contains(/^Delivery contract: mode=direct-PR$/m, "push your branch")
    .file("data/checked/brief.md")
    .contains(/^Delivery contract: mode=no-mistakes$/m, "no-mistakes doctor");
  await claim("a scout is told to leave a report, and has no delivery contract", ROWS)
    .succeeded(brief("audit", "demo", "--scout"))
    .file("data/audit/brief.md")
    .contains(path("data/audit/report.md"))
    .lacks("Delivery contract");

  const charter = `Own the "docs" of $PROJECT, \`all\` of them,\ntrès bien.`;
  await claim("a second mate's charter holds the captain's words as written, and its projects", ROWS)
    .succeeded(
      using({ env: { FM_SECONDMATE_CHARTER: charter } }).bin("fm-brief.sh", "docs", "--secondmate", "demo", "site"),
    )
    .file("data/docs/brief.md")
    .contains(charter, "# Project clones\n- demo\n- site\n", "The projects above are local clones")
    .lacks("project-less");
  await claim("a charter with no projects says so, and must be asked for", ROWS)
    .refused(brief("tools", "--secondmate"), { status: 1, says: "requires at least one project" })
    .refused(brief("tools", "--secondmate", "--no-projects", "demo"), { status: 1, says: "cannot be combined" })
    .file("data/tools/brief.md")
    .absent()
    .succeeded(brief("own", "--secondmate", "--no-projects"))
    .file("data/own/brief.md")
    .contains("# Project clones\nNone. This is a project-less domain", "has no separate project clones")
    .lacks("The projects above");

  await claim("the way of delivery is never guessed", [...ROWS, "agents-7-delivery-mode"])
    .refused(brief("vague", "demo"), "require --mode")
    .refused(brief("vague", "demo", "--mode", "local"), "must be one of")
    .refused(brief("vague", "demo", "--mode", "no-mistakes-prod-only"), "not a task mode")
    .refused(brief("vague", "demo", "--scout", "--mode", "local-only"), "only to ship briefs")
    .file("data/vague")
    .absent();

  const filled = read("data/greet/brief.md").replace(/^\{TASK\}$/m, "Say hello.");
  write("data/greet/brief.md", filled);
  await claim("a brief is never overwritten", ROWS)
    .refused(brief("greet", "demo", "--mode", "direct-PR"), "already exists")
    .file("data/greet/brief.md")
    .equals(filled);

  const home = path("the captain's $home");
  await must(run("mkdir", "-p", `${home}/state`));
  const scaffold = await using({ env: { FM_HOME: home } }).bin("fm-brief.sh", "odd", "demo", "--scout");
  const reportCommand = /`(echo .* >> .*)`/.exec(read(`${home}/data/odd/brief.md`))?.[1] ?? "false";
  await claim("the command for reporting works in a home whose path has a quote and a dollar sign", ROWS)
    .succeeded(scaffold)
    .succeeded(run("bash", "-c", reportCommand))
    .file(`${home}/state/odd.status`)
    .equals("{state}: {one short line}\n");
});
