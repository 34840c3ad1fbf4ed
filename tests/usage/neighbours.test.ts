// The checkout is pkg/, and uses files from the rest of its repository.
import t from "tap";
import { REAL } from "../ledger/session-product.ts";
import { HEADER, row, workspace } from "../support/verify.ts";

const script = (body) => `#!/usr/bin/env bash\n${body}\n`;

function monorepo(t, features, files) {
  const product = workspace(t, {
    "pkg/behaviors.tsv": HEADER + features.map((name) => row(name, "unproven", "#1", `feature:${name}`)).join(""),
    ...Object.fromEntries(features.map((name) => [`pkg/features/${name}.md`, `# ${name}\n`])),
    ...files,
  });
  product.commit("Start");
  return { ...product, append: (path) => product.write({ [path]: `${product.read(path)}# changed\n` }) };
}

t.test("a file beside the checkout is an input of the checks that use it", async (t) => {
  const ways = {
    started: '"$VERIFY_ROOT/../shared/started.sh"',
    sourced: '. "$(dirname "$0")/../../shared/sourced.sh"',
    nested: '. "$VERIFY_ROOT/../shared/outer.sh"',
    read: 'cat "$VERIFY_ROOT/../shared/read.sh"',
    entered: 'cd "$VERIFY_ROOT/../shared" && cat entered.sh',
    globbed: 'cat "$VERIFY_ROOT"/../shared/glob*',
  };
  const names = Object.keys(ways);
  const product = monorepo(t, names, {
    "pkg/verify.config.json": {},
    "shared/outer.sh": '. "$VERIFY_ROOT/../shared/nested.sh"\n',
    "shared/unused.sh": "true\n",
    ...Object.fromEntries(
      Object.entries(ways).flatMap(([name, way]) => [
        [`shared/${name}.sh`, script("true")],
        [`pkg/tools/${name}`, script(way)],
        [`pkg/verification/${name}.verify.sh`, `"$VERIFY_ROOT/tools/${name}" && echo "ok - it works"\n`],
      ]),
    ),
  });
  const ran = async () => {
    const { features } = (await product.verify("run", "--reuse", "--suite", "pkg")).result();
    return features.filter(({ reused }) => !reused).map(({ name }) => name);
  };
  await ran();
  product.append("shared/unused.sh");
  t.same(await ran(), []);
  for (const name of names) {
    product.append(`shared/${name}.sh`);
    t.same(await ran(), [name]);
  }
  product.commit();
  product.write({ "shared/started.sh": script("exit 1") });
  t.match((await product.verify("compare", "HEAD", "started", "--suite", "pkg")).stdout, /^started: regressed$/m);
});

t.test("a session is recorded only with it committed, and goes stale by it", async (t) => {
  const product = monorepo(t, ["talk"], {
    "pkg/verify.config.json": { proof: "session", agent: { command: ["tools/agent"], ready: "^> $" } },
    "pkg/tools/agent": script(`while read -rp '> ' line; do "$VERIFY_ROOT/../shared/do.sh" "$line"; done`),
    "pkg/traces/talk.json": {
      feature: "talk",
      proves: { talk: 1 },
      steps: [{ say: "milk", until: "file.contains:notes:milk", budgetSec: 30 }],
    },
    "shared/do.sh": script("true"),
  });
  product.git("clone", "--quiet", "--bare", ".", "../origin.git");
  product.git("remote", "add", "--fetch", "origin", "../origin.git");
  const verify = (...args) => product.verifyWith(REAL, ...args, "--suite", "pkg");
  product.write({ "shared/do.sh": script('echo "$1" >>"$VERIFY_HOME/notes"') });
  t.equal((await verify("run", "talk")).status, 0);
  const refused = await verify("record");
  t.match(refused.stdout + refused.stderr, /not as in \w+: \.\.\/shared\/do\.sh/);
  t.notMatch(product.read("pkg/behaviors.tsv"), "\tproven");

  product.commit();
  product.git("push", "--quiet", "origin", "main");
  await verify("run", "talk");
  await verify("record");
  t.match(product.read("pkg/behaviors.tsv"), "\tproven");
  t.notMatch((await verify("audit")).stdout, "stale");
  product.append("shared/do.sh");
  t.match((await verify("audit")).stdout, "row talk is stale: ../shared/do.sh changed since");
});
