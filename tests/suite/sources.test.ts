import { readFileSync } from "node:fs";
import t from "tap";
import { lexBlocks } from "../../harness/suite/markdown.ts";
import { featuresIn } from "../../harness/suite/sources/readme-features.ts";
import { HEADER, row, suiteOf, workspace } from "../support/verify.ts";

const namesIn = (text) => featuresIn(lexBlocks(text, "README.md"), undefined).map(({ name }) => name);
for (const heading of [
  "## :sparkles: Features",
  "## ✨ **Key features:**",
  "Features\n---",
  '<h2 align="center">Features</h2>',
  "## [Features](#top)",
])
  for (const body of ["- **Fast** yes\n- Small", "|a|b|\n|-|-|\n|✅|Fast|\n|Small|y|", "### Fast\nYes.\n### Small"])
    t.same(namesIn(`${heading}\n\n${body}\n\n## Other\n- no`), ["Fast", "Small"], JSON.stringify([heading, body]));
t.same(namesIn("## Planned features\n- Fast"), []);

const TOOL = `#!/bin/sh
[ "$1" = --help ] || exit 0
echo asked >> "$ASKED"
printf 'Commands:\\n  add|a  Add a note.\\n  list   List them.\\n' >&2
exit 1
`;

t.test(
  "a subcommand is asked for once, earned by its start, and pruned only when it is known to be gone",
  async (t) => {
    const product = suiteOf(
      t,
      {
        "a.sh":
          '. "$VERIFY_LIB"\nrun tool list --help\nrun tool a list\nclaim "x [rows: tool-add tool-list]" test "$status" = 0',
      },
      {
        rows: [row("old", "unproven", "#1", "sub:tool/old")],
        files: { tool: TOOL, "U.md": "# Do\n## One\nIt goes.\n" },
      },
    );
    const sources = { subcommands: ["tool"], headings: ["U.md#Do"], files: ["U.*"] };
    const env = { set: { ASKED: `${product.base}/asked` } };
    product.write({ "verify.config.json": { commands: { tool: ["./tool"] }, sources, env } });
    const before = product.read("behaviors.tsv");
    t.match(await product.verify("check", "--fix", "--prune", "--ref", "#1"), {
      status: 0,
      stdout: /^# removing old: /,
    });
    const ledger = product.read("behaviors.tsv");
    t.ok(ledger.startsWith(before.replace(/^old\t.*\n/m, "")));
    t.match(ledger, /sub:tool\/add\tAdd a note\..*doc:U.md#one\tOne: It goes\..*file:U.md\t/s);

    const feature = (await product.verify("run")).feature("a");
    t.same([feature.subcommands, feature.claims[0].unearned], [["tool/add"], ["tool-list"]]);
    t.equal(readFileSync(env.set.ASKED, "utf8"), "asked\n");

    product.write({ tool: "#!/bin/sh\necho crash; exit 3\n", "U.md": "No heading.\n" });
    const unread = await product.verify("check", "--fix", "--prune");
    t.match(unread, { status: 1, stdout: /not ok - the subcommands of tool are not known.*exit 3: crash/ });
    t.match(unread.lines.at(-1), /^# check: failed/);
    t.equal(product.read("behaviors.tsv"), ledger);
  },
);

t.test("after a rename, --fix says what to do with the old row, and keeps it", async (t) => {
  const rows = [row("old", "unproven", "#1", "bin:old")];
  const product = suiteOf(t, {}, { rows, files: { "bin/new": "#!/bin/sh\n" } });
  const fix = await product.verify("check", "--fix", "--ref", "#1");
  t.match(fix, {
    status: 1,
    stdout: /^# added .*^not ok - row old: .*^# after a rename, give the old row the new source/ms,
  });
  t.match(product.read("behaviors.tsv"), /^old\t/m);
});

t.test("what the first release did not see only warns", async (t) => {
  const product = workspace(t, {
    "verify.config.json": { commands: { ls: ["./tool"] } },
    tool: TOOL,
    "README.md": "## Key features\n- Fast\n",
    "AGENTS.md": "## 1. Finish\n## 2. One\n## 2. Two\n",
    "behaviors.tsv":
      HEADER +
      ["bin:ls", "doc:README.md#nope", "agents:1-start", "agents:2-one"]
        .map((source, at) => row(`r${at}`, "unproven", "#1", source))
        .join(""),
  });
  const { status, stdout } = await product.verify("doctor");
  t.equal(status, 0);
  for (const warning of ["readme:fast has no row", "names no heading", 'titled "Finish"', "numbered 2", "ls shadows"])
    t.match(stdout, new RegExp(`^warn - .*${warning}`, "m"));

  const empty = workspace(t, { "verify.config.json": {}, "behaviors.tsv": HEADER });
  t.match(await empty.verify("doctor"), { status: 1, stdout: /not ok - the ledger has no behavior/ });
});
