// Terminals and servers for one check, and the means to watch a check at work.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { confining, needing } from "../support/needs.ts";
import { isAlive, row, suiteOf, until } from "../support/verify.ts";

const lib = (...lines) => ['. "$VERIFY_LIB"', ...lines].join("\n");
const ts = (body) => `export default feature({}, async (c) => {\n${body}\n});`;
const config = { commands: { ask: ["tools/ask"], serve: ["node", "tools/serve.cjs"] } };
const rows = ["ask", "serve"].map((name) => row(name, "unproven", "#1", `bin:${name}`));
const files = {
  "tools/ask": `#!/bin/bash
[ -t 0 ] && [ -t 1 ] || { echo "no terminal"; exit 3; }
read -rp $'\\e[1mName\\e[0m? ' name && read -rsp "Secret? " secret || { echo "no answer"; exit 4; }
echo "hello $name, \${#secret}"
`,
  "tools/serve.cjs": `const port = process.argv[2] ?? process.env.PORT;
setTimeout(() => require("http").createServer((_, answer) => { console.log("asked"); answer.end("pid " + process.pid); }).listen(port), 200);`,
};
const GET = `node -e 'fetch(process.argv[1]).then((answer) => answer.text()).then(console.log)' "$url"`;

for (const flags of [[], ["--confine"]]) {
  t.test(
    `a terminal and a server ${flags}`,
    { skip: needing("script").skip || (flags.length > 0 && confining().skip) },
    async (t) => {
      const product = suiteOf(
        t,
        {
          "ask.sh": lib(
            "set -eu",
            `run --answer "Name?" 'a $b' --answer "Secret?" xyz ask`,
            `claim "greets [rows: ask]" printed 'hello a $b, 3'`,
            'claim "hides" test "${output/xyz}" = "$output"',
          ),
          "ask-typed.ts": ts(
            'await c.claim("greets", ["ask"]).succeeded(c.using({ answers: [["Name?", "é"], ["Secret?", ""]] }).bin("ask"), "Name? é\\n", "hello é, 0");',
          ),
          "unanswered.sh": lib("run --terminal ask", 'claim "gives up" refused --status 4 "no answer"'),
          "never-asked.sh": lib('run --answer "Sure?" y echo done', 'claim "holds anyway" test -d .'),
          "never-asked-typed.ts": ts(
            'await c.claim("refuses").refused(c.using({ answers: [["Sure?", "y"]] }).run("sh", "-c", "echo no; exit 1"), "no");',
          ),
          "serve.sh": lib(
            "set -eu",
            "start_server serve {port}",
            `run ${GET}`,
            'claim "answers [rows: serve]" printed pid',
            'claim "port" test "${url##*:}" = "$port"',
          ),
          "serve-typed.ts": ts(
            'const { url } = await c.startServer(() => c.startBin("serve"));\nconst text = await (await fetch(url)).text();\nawait c.claim(text, ["serve"]).value(text).contains("pid");',
          ),
          "dies.sh": lib("start_server bash -c 'echo no database; exit 3'", 'claim "never" test -d .'),
          "dies-typed.ts": ts('await c.startServer(() => c.start("bash", "-c", "echo no database; exit 3"));'),
        },
        { config, rows, files },
      );
      const run = await product.verify("run", ...flags);
      for (const name of ["ask", "ask-typed", "unanswered", "serve", "serve-typed"])
        t.match(
          run.feature(name),
          { outcome: "passed", warnings: { length: 0 }, started: [name.includes("serve") ? "serve" : "ask"] },
          name,
        );
      for (const name of ["never-asked", "never-asked-typed"])
        t.match(run.feature(name), { outcome: "failed", fault: 'never asked "Sure?"' });
      t.equal(run.feature("never-asked-typed").claims[0].ok, false);
      for (const name of ["dies", "dies-typed"])
        t.match(run.feature(name), {
          outcome: "failed",
          claims: { length: 0 },
          fault: /^the server ended before it listened: exit 3[\s\S]*no database/,
        });
      for (const name of ["serve", "serve-typed"]) {
        const transcript = run.kept(`${name}/transcript.txt`);
        t.match(transcript, "  | asked");
        t.notOk(isAlive(/pid (\d+)/.exec(transcript)[1]), "the server is stopped");
      }
    },
  );
}

t.test("--verbose shows a command's output before it ends, redacted", async (t) => {
  const waits = 'echo "first $TOKEN"; until [ -e "$GO" ]; do sleep 0.05; done; echo "ok - second"';
  const product = suiteOf(
    t,
    {
      "a.sh": lib(`run bash -c '${waits}'`, 'claim "both" printed first second'),
      "b.ts": ts(`await c.claim("both").succeeded(c.run("bash", "-c", ${JSON.stringify(waits)}), "second");`),
    },
    { config: { env: { pass: ["GO", "TOKEN"] } } },
  );
  const go = join(product.base, "go");
  const running = product.start(["run", "--verbose"], { env: { GO: go, TOKEN: "hunter2hunter2" } });
  await until("the first lines", () => /# a \| first/.test(running.output()) && /# b \| first/.test(running.output()));
  t.notMatch(running.output(), /\| ok - second/);
  writeFileSync(go, "");
  const run = await running.done;
  t.equal(run.status, 0);
  for (const name of ["a", "b"])
    t.match(
      run.lines.filter((line) => line.startsWith(`# ${name} `)),
      [/\$ bash -c/, /\| first/, "| ok - second", "-> exit 0 in", "held: both"],
    );
  t.notMatch(run.stdout, "hunter2");
  t.notMatch(run.kept("run.log"), "# a |");
});

t.test("--keep prints a command that opens a shell in the check's home and environment", async (t) => {
  const env = { pass: ["TOKEN"], set: { WHERE: "it's ${VERIFY_HOME}", AUTH: "Bearer ${TOKEN}" } };
  const product = suiteOf(
    t,
    { "a.sh": lib("stand_in tool 'echo stood in'", "echo kept >note", 'claim "wrote" test -s note') },
    { config: { env } },
  );
  const run = await product.verifyWith({ env: { TOKEN: "hunter2hunter2" } }, "run", "--keep");
  const [home, command] = [/^# home of a: (.*)$/m, /^# shell in a: (.*)$/m].map((line) => line.exec(run.stdout)[1]);
  const input = 'cat note; tool; echo "$WHERE|$TOKEN|$AUTH|${STRAY-}"';
  t.equal(
    execSync(command, { input, encoding: "utf8", env: { ...product.env, TOKEN: "new", STRAY: "1" } }),
    `kept\nstood in\nit's ${home}|new|Bearer new|\n`,
  );
  t.notMatch(readFileSync(join(home, "../shell"), "utf8"), "hunter2");
  await product.verify("clean");
  t.notOk(existsSync(home));
});

t.test("each failed claim names its file and line", async (t) => {
  const product = suiteOf(t, {
    "a.sh": lib(
      'claim "library" test -d none',
      'echo "not ok - printed"',
      'fail() { echo "not ok - $1"; }',
      'fail "handed on"',
    ),
    "b.sh": 'echo "ok - fine"\necho "not ok - saw $(echo 3) lines"',
    "c.sh": "printf 'not o%s - hidden\\n' k",
    "d.ts": ts('await c.claim("typed").value(1).equals(2);'),
  });
  const run = await product.verify("run", "--jobs", "1");
  t.strictSame(
    run.lines.flatMap((line) => /^# {3}at verification\/(.*)/.exec(line)?.[1] ?? []),
    ["a.verify.sh:2", "a.verify.sh:3", "a.verify.sh:5", "b.verify.sh:2", "c.verify.sh", "d.verify.ts:3"],
  );
});
