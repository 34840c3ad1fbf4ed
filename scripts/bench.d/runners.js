// The same work for each runner. A check makes a fresh home, runs a small script five times, and looks at a file.
import { fileURLToPath } from "node:url";

export const VERIFY = [process.execPath, fileURLToPath(new URL("../../dist/verify.cjs", import.meta.url))];
export const SCRIPT = '#!/bin/bash\necho "$1" >>"$APP_HOME/log"\n';
export const HEADER = "id\tsource\tbehavior\tstatus\tref\tevidence\n";

const fiveTimes = (line) => [1, 2, 3, 4, 5].map(line).join("\n");

/** Runners that take only one job get the files dealt to several processes. */
const dealt = (program) => (names, jobs) => [
  "bash",
  "-c",
  `printf '%s\\0' "$@" | xargs -0 -P${jobs} -n${Math.ceil(names.length / jobs)} ${program}`,
  "-",
  ...names,
];

const verifySuite = (ending, check) => ({
  file: (name) => `verification/${name}.verify.${ending}`,
  check,
  more: (names) => ({
    "verify.config.json": '{ "home": { "env": "APP_HOME" } }',
    "behaviors.tsv": [
      `${HEADER}add\tbin:add\tIt adds.\tproven\t${names[0]}\t\n`,
      ...names.map((name) => `${name}\tfeature:${name}\tIt works.\tproven\t${name}\t\n`),
    ].join(""),
    ...Object.fromEntries(names.map((name) => [`features/${name}.md`, `# ${name}\n`])),
  }),
  command: (_, jobs) => [...VERIFY, "run", "--jobs", String(jobs)],
});

export const RUNNERS = {
  "bash loop": {
    file: (name) => `${name}.sh`,
    check: (add) =>
      `export APP_HOME=$(mktemp -d)\n${fiveTimes((n) => `"${add}" n${n}`)}\ngrep -q n5 "$APP_HOME/log" || exit 1\nrm -rf "$APP_HOME"\n`,
    command: dealt(`bash -c 'for check; do bash "$check" || exit 1; done' -`),
  },
  "verify, shell": verifySuite(
    "sh",
    () => `${fiveTimes((n) => `"$VERIFY_ROOT/bin/add" n${n}`)}\ngrep -q n5 log && echo "ok - it adds [rows: add]"\n`,
  ),
  "verify, TypeScript": verifySuite(
    "ts",
    (_, name) => `import { feature } from "verify-ledger";
export default feature({}, async ({ bin, must, claim }) => {
${fiveTimes((n) => `  await must(bin("add", "n${n}"));`)}
  await claim("${name} adds", ["add"]).file("log").contains("n5");
});\n`,
  ),
  bats: {
    needs: "bats",
    file: (name) => `${name}.bats`,
    check: (add) =>
      `@test "it adds" {\nexport APP_HOME=$BATS_TEST_TMPDIR\n${fiveTimes((n) => `"${add}" n${n}`)}\ngrep -q n5 "$APP_HOME/log"\n}\n`,
    command: (files, jobs) => [
      "bats",
      ...(jobs > 1 ? ["-j", String(jobs), "--no-parallelize-within-files"] : []),
      ...files,
    ],
  },
  cram: {
    needs: "cram3",
    file: (name) => `${name}.t`,
    check: (add) => `  $ export APP_HOME=$PWD\n${fiveTimes((n) => `  $ "${add}" n${n}`)}\n  $ grep n5 log\n  n5\n`,
    command: dealt("cram3"),
  },
  testscript: {
    needs: "testscript",
    file: (name) => `${name}.txt`,
    check: (add) => `env APP_HOME=$WORK\n${fiveTimes((n) => `exec '${add}' n${n}`)}\ngrep n5 log\n`,
    command: dealt("testscript"),
  },
};
