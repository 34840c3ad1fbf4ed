import { spawnSync } from "node:child_process";
import t from "tap";
import { BASH, runCases } from "./product.ts";

const prints = (text, status = 1) => `${BASH}cat >&2 <<'E'\n${text}\nE\nexit ${status}\n`;

const CRASHES = [
  `${BASH}set -u; echo "$title"\n`,
  `${BASH}title-of x || exit 1\n`,
  `${BASH}echo title; fi\n`,
  `${BASH}echo title; kill -SEGV $$\n`,
  `${BASH}echo title; bash -c 'kill -SEGV $$'; exit 1\n`,
  "#!/bin/sh\nset -u; echo $title\n",
  "#!/usr/bin/env node\nnull.title;\n",
  "#!/usr/bin/env node\ntry { null.title; } catch (error) { console.error(error); process.exit(1); }\n",
  prints("thread 'main' panicked at src/main.rs:2:5:\nno title", 101),
  prints("thread 'main' (77) panicked at src/main.rs:2:5:\nno title", 101),
  prints("panic: no title\n\ngoroutine 1 [running]:\nmain.main()", 2),
  prints('Traceback (most recent call last):\n  File "a", line 1, in <module>\nKeyError: title'),
  prints('  File "a", line 1\n    title(\n         ^\nSyntaxError: never closed'),
  prints('Exception in thread "main" java.lang.NullPointerException: title'),
  prints("a.rb:1:in `<main>': undefined method `title' for nil (NoMethodError)"),
  prints("Undefined subroutine &main::title called at a line 1.", 255),
  prints("PHP Fatal error:  Uncaught Error: Call to undefined function title()", 255),
  prints("Unhandled exception. System.Exception: title"),
];
const REFUSALS = [
  `${BASH}title=\${1:?usage: give a title}\n`,
  "#!/bin/sh\n: ${title:?}\n",
  ...[1, 2, 64, 125, 128, 200, 255].map((status) => prints("fatal: no title", status)),
  prints("error: command not found: title"),
  prints("notes.txt:3: syntax of the title is wrong"),
  prints("no title at add line 3.", 255),
];

/** Each script is claimed to refuse, in both languages. */
async function refusedBy(t, scripts, env = {}) {
  const files = Object.fromEntries(scripts.map((text, at) => [`tools/s${at}`, text]));
  const shell = scripts.map((_, at) => `run "$VERIFY_ROOT/tools/s${at}"; claim "s${at}" refused title`).join("\n");
  const typed = scripts
    .map((_, at) => `await claim("s${at}").refused(run(root + "/tools/s${at}"), "title");`)
    .join("\n");
  const runs = await Promise.all([
    runCases(t, "sh", [`. "$VERIFY_LIB"\n${shell}`], { files, env }),
    runCases(t, "ts", [`export default feature(async ({ claim, run, root }) => {\n${typed}\n});`], { files, env }),
  ]);
  return runs.map(({ results }) => results[0].claims);
}

t.test("a crash is never a refusal, and an honest refusal is one", async (t) => {
  const scripts = [...CRASHES, ...REFUSALS];
  for (const claims of await refusedBy(t, scripts))
    for (const [at, script] of scripts.entries())
      t.equal(claims[at].ok, at >= CRASHES.length, script.replace(BASH, ""));
});

t.test("the status of a signal is a refusal only when it is stated", async (t) => {
  const files = { "tools/stop": prints("no title", 130) };
  const shell =
    '. "$VERIFY_LIB"\nrun "$VERIFY_ROOT/tools/stop"\nclaim a refused title\nclaim b refused --status 130 title\nclaim c refused --status 1 title';
  const { results } = await runCases(t, "sh", [shell], { files });
  t.match(results[0].claims, [{ ok: false, detail: "write refused --status 130" }, { ok: true }, { ok: false }]);
});

const german = { LANG: "de_DE.UTF-8" };
const speaksGerman = !spawnSync("bash", ["-uc", "$a"], {
  env: { ...german, PATH: process.env.PATH },
  encoding: "utf8",
}).stderr.includes("unbound");

t.test(
  "bash's crashes and complaints are known in the user's language",
  { skip: !speaksGerman && "bash has no German here" },
  async (t) => {
    for (const claims of await refusedBy(t, [CRASHES[0], CRASHES[1], REFUSALS[0]], german))
      t.same(
        claims.map(({ ok }) => ok),
        [false, false, true],
      );
    const sources = ['cliam "x" true', "for n in 08; do m=$((n + 1)); done"].map(
      (line) => `. "$VERIFY_LIB"\n${line}\nclaim "y" true`,
    );
    for (const result of (await runCases(t, "sh", sources, { env: german })).results)
      t.match(result, { faultOfCheck: true, lost: [{ line: 2 }] });
  },
);
