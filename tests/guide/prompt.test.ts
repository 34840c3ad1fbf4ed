import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import t from "tap";
import { COMMANDS } from "../../harness/cli/catalog.ts";
import { promptNames, resolvePrompt } from "../../harness/guide/prompts.ts";
import { installSkill } from "../../harness/guide/skill.ts";
import { CLI, ROOT, suiteOf, workspace } from "../support/verify.ts";

const FLIGHTDECK = process.env.FLIGHTDECK_CHECKOUT;
const shipped = (path) => readFileSync(join(ROOT, path), "utf8").trim();
const [common, commonGit] = [shipped("prompts/_common.md"), shipped("prompts/_common-git.md")];
const NAMES = promptNames(undefined);
const bodyOf = (name) => shipped(`prompts/${name}.md`).split("\n---\n")[1].trim();

t.test("the prompts are listed and printed without a suite", async (t) => {
  const product = workspace(t);
  const listed = (await product.verify("prompt")).lines.map((line) => line.split(" ")[0]);
  const wanted =
    "next-best unblock orient close-session prime brainstorm plan implement validate handoff review commit";
  t.same(listed, [...wanted.split(" "), "stalled"].sort());
  t.equal((await product.verify("prompt", "commit")).stdout, `${common}\n\n${commonGit}\n\n${bodyOf("commit")}\n`);
  t.match(JSON.parse((await product.verify("prompt", "commit", "--json")).stdout), { kind: "human" });
});

t.test("each shipped prompt covers the contract, and repeats no rule of a fragment", async (t) => {
  const phrases = (text) => {
    const words = text.toLowerCase().match(/[\w-]+/g);
    return words.slice(4).map((_, at) => words.slice(at, at + 5).join(" "));
  };
  const owned = new Set([...phrases(common), ...phrases(commonGit)]);
  for (const name of NAMES) {
    const body = bodyOf(name);
    t.ok(resolvePrompt(undefined, name).text.startsWith(common), `${name} has the preamble`);
    t.match(body, /^\w.*\n\*\*Do not\*\* .*\n\*\*Answer\*\* .*\n\*\*Done when\*\* .*\n\*\*Leaves behind\*\* /s, name);
    t.same(
      phrases(body).filter((phrase) => owned.has(phrase)),
      [],
      `${name} shares no phrase with a fragment`,
    );
    t.notMatch(
      body,
      /git add|commit -a|default branch|VERIFY_REAL_SESSION|nothing to (do|report)|weaken|\bpush/i,
      name,
    );
  }
});

t.test("every command and flag that a prompt or the skill names exists", async (t) => {
  const skill = shipped("skill/SKILL.md");
  const named = (text) => [...text.matchAll(/`verify ([a-z]+)([^`]*)`/g)];
  const flags = new Map<string, string[]>();
  for (const [, command, rest] of named([...NAMES.map(bodyOf), skill].join("\n")))
    flags.set(command, [...(flags.get(command) ?? []), ...(rest.match(/--[\w-]+/g) ?? [])]);
  const product = workspace(t);
  for (const [command, used] of flags) {
    const { status, stdout } = await product.verify(command, "--help");
    t.same([status, used.filter((flag) => !stdout.includes(`${flag} `))], [0, []], command);
  }
  t.same(
    [...new Set(named(skill).map(([, command]) => command))].sort(),
    [...COMMANDS.keys()].sort(),
    "the whole tool",
  );
});

t.test("a suite's own files win, and get the preamble once", async (t) => {
  const files = {
    "prompts/review.md": "\uFEFF---\r\ncommon: 'git' # it commits\r\n---\r\nMine.\r\n\r\n---\r\nStill mine.\r\n",
    "prompts/deny.md": "---\nsteer: true\ncommon: git\n---\nNo.\n",
    "prompts/stop.md": "---\nkey: escape\n---\nStops.\n",
  };
  const product = suiteOf(t, {}, { files });
  const show = async (name) => (await product.verify("prompt", name)).stdout;
  t.equal(await show("review"), `${common}\n\n${commonGit}\n\nMine.\n\n---\nStill mine.\n`);
  t.same([await show("deny"), await show("stop")], ["No.\n", "Stops.\n"]);
  product.write({ "prompts/_common.md": "Our rules.\n" });
  t.equal(await show("plan"), `Our rules.\n\n${bodyOf("plan")}\n`);
});

t.test("what does not resolve is refused by its cause, and the doctor says so", async (t) => {
  const product = suiteOf(t, { "a.sh": 'echo "ok - a"' });
  const refused = async (name, stderr) => {
    const result = await product.verify("prompt", name);
    t.same([result.status, result.stdout], [2, ""], name);
    t.match(result.stderr, stderr);
  };
  await refused("../README", "is a path");
  await refused("_common", "starts with _");
  await refused("reveiw", 'did you mean "review"');

  product.write({ "prompts/system.md": "A prompt of the product's own.\n" });
  t.match(await product.verify("doctor"), { status: 0, stdout: /^warn - .*system.md has no front matter/m });
  product.write({
    "prompts/typo.md": "---\ncommon: gti\n---\nText.\n",
    "prompts/blank.md": "---\n---\n \n",
    "prompts/unsure.md": "---\nhuman: ture\n---\nText.\n",
    "prompts/_common.md": " \n",
  });
  await refused("typo", 'unknown common: "gti"; did you mean "git"');
  await refused("blank", "has no text");
  await refused("unsure", "human: expected true or false");
  await refused("plan", /the fragment .*_common.md is empty/);
  const doctor = await product.verify("doctor");
  t.same([doctor.status, doctor.lines.filter((line) => line.startsWith("not ok")).length], [1, 4]);
});

t.test("a prompt's fault fails the doctor, and stops no run", async (t) => {
  const product = suiteOf(
    t,
    { "a.sh": 'echo "ok - holds"' },
    { files: { "prompts/review.md": "The product's own.\n" } },
  );
  t.match(await product.verify("doctor"), { status: 1, stdout: /^not ok - .*review.md has no front matter/m });
  t.match(await product.verify("run"), { status: 0, stdout: /^warn - .*review.md has no front matter/m });
});

t.test("a missing fragment is named", async (t) => {
  const { base, env } = workspace(t);
  for (const part of ["dist", "prompts", "package.json"])
    cpSync(join(ROOT, part), join(base, part), { recursive: true });
  rmSync(join(base, "prompts/_common-git.md"));
  const show = () =>
    execFileSync(process.execPath, [relative(ROOT, CLI), "prompt", "commit"], { cwd: base, env, stdio: "pipe" });
  t.throws(show, /the fragment _common-git.md is missing/);
});

t.test(
  "flightdeck's verbs resolve as it resolves them",
  { skip: !FLIGHTDECK && "FLIGHTDECK_CHECKOUT is not set" },
  async (t) => {
    const product = suiteOf(t, {});
    const verbs = join(FLIGHTDECK, "config/verbs");
    cpSync(verbs, join(product.dir, "prompts"), { recursive: true });
    const names = readdirSync(verbs).flatMap((file) => /^([a-z].*)\.md$/.exec(file)?.[1] ?? []);
    t.equal(names.length, 17);
    const env = { ...product.env, FLEET_HOME: product.home };
    const root = execFileSync("pwd", ["-P"], { cwd: FLIGHTDECK, encoding: "utf8" }).trim();
    for (const name of names) {
      const theirs = execFileSync("python3", ["-B", join(root, "bin/fleet-verbs"), "show", name], {
        env,
        encoding: "utf8",
      });
      t.equal((await product.verify("prompt", name)).stdout.replaceAll("{{FLIGHTDECK_REPO}}", root), theirs, name);
    }
  },
);

t.test("the skill is installed once, and a changed copy is kept", async (t) => {
  const product = workspace(t);
  const copies = [".claude", ".agents"].map((folder) => `${folder}/skills/verify-ledger/SKILL.md`);
  t.same(installSkill(product.dir), copies);
  t.equal(product.read(copies[0]).trim(), shipped("skill/SKILL.md"));
  t.same(installSkill(product.dir), []);
  product.write({ [copies[1]]: "Ours.\n" });
  t.throws(() => installSkill(product.dir), /differs from/);
  t.equal(product.read(copies[1]), "Ours.\n");

  const { dir } = workspace(t);
  for (const folder of [".claude", ".agents/skills"]) mkdirSync(join(dir, folder), { recursive: true });
  symlinkSync("../.agents/skills", join(dir, ".claude/skills"));
  t.same(installSkill(dir), [copies[0]], "one folder is a link to the other");
});

t.test("a value on the lines below is no field, and a dead link is no absent file", async (t) => {
  const files = {
    "prompts/folded.md": "---\nabout: >\n  Press the\n  key: now\ncommon:\n  git\n---\nText.\n",
    "prompts/listed.md": "---\ncommon:\n- other\n---\nText.\n",
  };
  const product = suiteOf(t, {}, { files });
  t.has(JSON.parse((await product.verify("prompt", "folded", "--json")).stdout), {
    about: "Press the key: now",
    text: `${common}\n\n${commonGit}\n\nText.`,
  });
  t.match(await product.verify("prompt", "listed"), { status: 2, stderr: "unknown common:" });
  symlinkSync("moved.md", join(product.dir, "prompts/_common.md"));
  t.match(await product.verify("prompt", "plan"), { status: 2, stderr: "_common.md: there is no such file" });
});
