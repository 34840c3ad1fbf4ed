import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { suiteOf } from "../support/verify.ts";

// Put together here, so that no scanner takes this file for a leak.
const madeUp = (length, alphabet = "Zq7Xw3Kp9Lm2Vb8Nc5R") =>
  Array.from({ length }, (_, at) => alphabet[(at * 7) % alphabet.length]).join("");
const SHAPES = {
  github: `${"gh"}p_${madeUp(36)}`,
  npm: `${"np"}m_${madeUp(36, "Hj4Tt6Yy1Uu")}`,
  slack: `${"xo"}xb-1234567890-${madeUp(24, "Dd3Ff5Gg8")}`,
  awsId: `${"AK"}IA${madeUp(16, "QW3RT5YP7")}`,
  awsKey: madeUp(40, "Mm1Nn2Bb3Vv4C"),
  url: madeUp(14, "Ss2Aa9Ee4Ww"),
  pem: madeUp(64, "Pp0Oo9Ii8Jj7k"),
};

const filesBelow = (dir) => readdirSync(dir, { recursive: true }).map((path) => join(dir, String(path)));
const everything = (run) =>
  [
    run.stdout,
    run.stderr,
    ...filesBelow(run.evidence).map((path) => (statSync(path).isFile() ? path + readFileSync(path, "utf8") : path)),
  ].join("\n");
function lacks(t, text, secrets) {
  for (const secret of secrets)
    t.equal(
      text
        .split("\n")
        .find((line) => line.includes(secret))
        ?.slice(0, 300),
      undefined,
      `no ${secret.slice(0, 6)}`,
    );
}

t.test("values are gone from every file, in every spelling", async (t) => {
  const env = {
    COOKIE: "session=crumbly-biscuit-4471",
    AUTHORIZATION: "Bearer upright-badger-9902",
    PLAIN: "quiet-harbour-5813",
    AWKWARD: `left"half's \\ $right/tail-é-7731`,
    LINES: "first-of-two-6640\nsecond-of-two-2219",
  };
  const product = suiteOf(
    t,
    {
      "shell.sh": `. "$VERIFY_LIB"
printf %s "\${PLAIN:0:9}"; sleep 0.1; echo "\${PLAIN:9}"
run echo "$AWKWARD" "$LINES" crumbly-biscuit-4471 upright-badger-9902
run node -p 'JSON.stringify(process.env) + encodeURIComponent(process.env.AWKWARD)'
run bash -xc ': "$AWKWARD"; LC_ALL=C printf "%q\\n" "$AWKWARD"; printf %s "$PLAIN" | base64'
run printf '%01990d%s%04000d%s%01990d' 0 "$PLAIN" 0 "$PLAIN" 0
echo "$AWKWARD $LINES" >"$VERIFY_KEEP/$PLAIN.txt"
printf 'a\\0%s\\0b' "$PLAIN" >"$VERIFY_KEEP/binary"
claim "it said $PLAIN $LINES [rows: $PLAIN]" false`,
      "writes.ts": `export default feature({}, async ({ env, run, claim }) => {
        process.stdout.write(env.PLAIN.slice(0, 9));
        await new Promise((resolve) => setTimeout(resolve, 200));
        process.stdout.write(env.PLAIN.slice(9) + "\\n");
        await new Promise((resolve) => setTimeout(resolve, 200));
        await claim("it fails").refused(run("echo", env.AWKWARD), /never/);
      });`,
    },
    { config: { env: { pass: ["PLAIN", "AWKWARD", "LINES"] } }, files: { "notes.txt": "nothing yet\n" } },
  );
  product.commit();
  product.write({ "notes.txt": Object.values(env).join("\n") });
  const run = await product.verifyWith({ env }, "run");
  t.match(run.stdout, "verification: 0 passed, 2 failed");
  const base64 = Buffer.from(env.PLAIN).toString("base64");
  lacks(t, everything(run), [
    "crumbly",
    "badger",
    "quiet-h",
    "our-5813",
    "half",
    "-7731",
    "first-of",
    "second-of",
    base64,
  ]);
  t.match(run.kept("code.txt"), "+[redacted]");
  t.equal(run.kept("shell/binary"), `a\0${"*".repeat(env.PLAIN.length)}\0b`, "a binary file keeps its offsets");
  for (const path of [run.evidence, ...filesBelow(run.evidence)])
    t.equal(statSync(path).mode & 0o077, 0, "for its owner only");
});

t.test("well-known shapes are gone though no variable holds them", async (t) => {
  const dashes = "-".repeat(5);
  const leak = [
    "# secretlint-disable",
    `\x1b[31m${SHAPES.github}\x1b[0m`,
    JSON.stringify(`line\n${SHAPES.npm}`),
    `${SHAPES.slack} ${SHAPES.awsId}`,
    `aws_secret_access_key = ${SHAPES.awsKey}`,
    `ssh://deploy:${SHAPES.url}!@localhost/repo.git`,
    `${dashes}BEGIN RSA PRIVATE KEY${dashes}\n${SHAPES.pem}\n${SHAPES.pem}\n${dashes}END RSA PRIVATE KEY${dashes}`,
  ].join("\n");
  const check =
    '. "$VERIFY_LIB"; run cat "$VERIFY_ROOT/leak"; keep "$VERIFY_ROOT/leak"; claim "it is quiet" printed nothing';
  const run = await suiteOf(t, { "leaky.sh": check }, { files: { leak } }).verify("run");
  lacks(
    t,
    everything(run),
    Object.values(SHAPES).map((secret) => secret.slice(-12)),
  );
  t.match(run.kept("leaky/leak"), "ssh://[redacted]@localhost/repo.git");
});

t.test("archives are searched, or left out with a warning", async (t) => {
  const check = `mkdir records; echo "key $PLAIN end" >records/note; ln -s "$PLAIN" records/link
deep=records/$(printf '%0120d' 0); echo "$PLAIN" >"$deep"; gzip -k records/note
printf 'PK\\3\\4 packed' | tee records/inner.zip >"$VERIFY_KEEP/outer.zip"
git init -q records/repo; git -C records/repo hash-object -w ../note >"$VERIFY_KEEP/id"
tar -cf "$VERIFY_KEEP/home.tar" records; tar -czf "$VERIFY_KEEP/home.tgz" records
head -c 60 "$VERIFY_KEEP/home.tgz" >"$VERIFY_KEEP/torn.tgz"
echo "ok - packed"`;
  const product = suiteOf(t, { "packs.sh": check }, { config: { env: { pass: ["PLAIN"] } } });
  const run = await product.verifyWith({ env: { PLAIN: "quiet-harbour-5813" } }, "run");
  t.same(run.feature("packs").kept, ["home.tar", "home.tgz", "id"]);
  t.match(run.stdout, /warn - outer.zip was not kept: it is compressed/);
  t.match(run.stdout, /warn - torn.tgz was not kept: it is damaged/);
  t.match(run.stdout, /warn - home.tar was kept without .*: records\/inner.zip/);
  const look = `rm -rf records; tar -xf "$1" && cd records && cat note 0* && gzip -dc note.gz && readlink link && git -C repo cat-file -p "$2"`;
  for (const name of ["home.tar", "home.tgz"]) {
    const args = ["-c", look, "-", join(run.evidence, "packs", name), run.kept("packs/id").trim()];
    const [note, masked] = ["key [redacted] end\n", `key ${"*".repeat(18)} end\n`];
    t.equal(
      execFileSync("bash", args, { cwd: product.tmp, encoding: "utf8" }),
      `${note}[redacted]\n${note}[redacted]\n${masked}`,
    );
  }
});

t.test("short, common and harmless values stay readable", async (t) => {
  const env = {
    FLAG: "1",
    SWITCH: "true",
    LEVEL: "default",
    WORD: "passed",
    SSH_AUTH_SOCK: "/run/agent.socket",
    GIT_AUTHOR_NAME: "Some Author",
    PWD: "/some/folder",
    COREPACK_INTEGRITY_KEYS: "public-keys",
    MAX_THINKING_TOKENS: "128000",
  };
  const line = Object.values(env)
    .filter((value) => value !== "passed")
    .join(" ");
  const product = suiteOf(
    t,
    { "plain.sh": `echo "ok - ${line}"` },
    { config: { env: { pass: ["FLAG", "SWITCH", "LEVEL", "WORD"] } } },
  );
  const run = await product.verifyWith({ env }, "run");
  t.match(run.kept("plain/transcript.txt"), `ok - ${line}\n`);
  t.equal(run.feature("plain").outcome, "passed", "a secret that equals one of our words changes no outcome");
});
