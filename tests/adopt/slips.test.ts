// What a hurried user does in the first five minutes must neither prove a row nor lose one.
import t from "tap";
import { row, suiteOf } from "../support/verify.ts";

t.test("a help that breaks off loses no row", async (t) => {
  const usage = "#!/bin/bash\nprintf 'Usage: tool COMMAND\\n\\nCommands:\\n  add   Adds\\n  list  Lists\\n'\n";
  const rows = [
    row("tool", "unproven", "#1", "bin:tool"),
    ...["add", "list", "del"].map((name) => row(name, "unproven", "#1", `sub:tool/${name}`)),
  ];
  for (const end of ["more_usage; exit 0", ': "${NOPE:?}"', "kill -SEGV $$"]) {
    const product = suiteOf(
      t,
      {},
      { rows, files: { "bin/tool": `${usage}${end}\n` }, config: { sources: { subcommands: ["tool"] } } },
    );
    t.equal((await product.verify("check", "--fix", "--prune")).status, 1, end);
    t.match(product.read("behaviors.tsv"), "sub:tool/del");
  }
});

t.test("record and status repeat what a run had to say", async (t) => {
  const product = suiteOf(
    t,
    {
      "some.sh": '. "$VERIFY_LIB"\ntests --rows hidden printf "1..2\\nok 1 a\\nok 2 b # SKIP\\n"',
      "idle.sh": '# proves: gone\n. "$VERIFY_LIB"\nclaim "it works [rows: tool] " test -d .',
    },
    {
      rows: ["tool", "hidden"].map((name) => row(name, "unproven", "#1", `bin:${name}`)),
      files: { "bin/tool": "#!/bin/bash\n", "bin/hidden": "#!/bin/sh\n" },
    },
  );
  t.match(await product.verify("run"), {
    status: 0,
    stdout: 'warn - the check of idle lists under "proves" an unknown row "gone"',
  });
  t.match(
    (await product.verify("record")).stdout,
    /warn - taken on the word of some, .*: hidden\nwarn - some: .*1 skipped test: b/,
  );
  t.match((await product.verify("status", "tool")).stdout, "to prove it: have idle start the checkout's own script");
});

t.test("--update fills in no blank, and says when it loosens a block", async (t) => {
  const page = "# Dots\n\n```console\n$ echo loading...; (exit 3)\nold\n```\n";
  const product = suiteOf(
    t,
    {},
    { rows: [row("dots", "unproven", "#1", "feature:dots")], files: { "features/dots.md": page } },
  );
  await product.verify("new", "blank", "--kind", "md");
  const blank = product.read("features/blank.md");
  const update = await product.verify("run", "--update");
  t.match(update, { status: 1, stdout: "its heading is still a TODO" });
  t.equal(product.read("features/blank.md"), blank);
  t.match(
    update.stdout,
    /warn - features\/dots.md:4: its output has three dots.*\nwarn - .*its status was 0, and is now 3/,
  );
});
