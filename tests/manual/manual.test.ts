// The manual is held to the product: its commands run, its links lead somewhere, and its tables are whole.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import { Lexer, walkTokens } from "marked";
import t from "tap";
import { globSync } from "tinyglobby";
import { sourceStack } from "../../harness/cli/stack.ts";
import { ROOT, workspace } from "../support/verify.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const find = (...globs) => globSync(globs, { cwd: ROOT });

t.test("the commands of the README and the tutorial do what those show", async (t) => {
  const run = await workspace(t).verify("run", "--suite", join(ROOT, "tests/manual/suite"), "--checkout", ROOT);
  t.match(run.stdout, /^verification: 3 passed, 0 failed, 0 skipped$/m, run.stdout + run.stderr);
});

t.test("docs/commands.md is current; if not, run node scripts/commands.js", async (t) => {
  t.equal(
    read("docs/commands.md"),
    execFileSync(process.execPath, ["scripts/commands.js", "--print"], { cwd: ROOT, encoding: "utf8" }),
  );
});

t.test("each link leads to a file and a heading, and the README links each page", async (t) => {
  const tokensOf = (path) => {
    const tokens = [];
    void walkTokens(Lexer.lex(read(path)), (token) => void tokens.push(token));
    return tokens;
  };
  const anchorsOf = (path) => {
    const slugger = new Slugger();
    return tokensOf(path).flatMap(({ type, text }) =>
      type === "heading" ? slugger.slug(text.replaceAll("`", "")) : [],
    );
  };
  const dead = find("*.md", "docs/*.md", "examples/*/README.md", "{features,verification}/*.md").flatMap((page) =>
    tokensOf(page).flatMap(({ type, href }) => {
      if (!["link", "image"].includes(type) || /^\w+:/.test(href)) return [];
      const [path, anchor] = href.split("#");
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${href}`;
    }),
  );
  t.strictSame(dead, []);
  t.strictSame(
    find("docs/*.md").filter((page) => !read("README.md").includes(`(${page}`)),
    [],
  );
});

t.test(
  "docs/environment.md has each variable of ours that the source reads, and architecture.md names real files",
  async (t) => {
    const names = find("harness/**/*.ts").flatMap((file) => read(file).match(/(?<=process\.env\.)VERIFY_\w+/g) ?? []);
    t.not(names.length, 0);
    t.strictSame(
      [...new Set(names)].filter((name) => !read("docs/environment.md").includes(`\`${name}\``)),
      [],
    );
    const files = read("docs/architecture.md").match(/(?<=`)[\w/-]+\.ts(?=`)/g);
    t.strictSame(
      files.filter((file) => !existsSync(join(ROOT, "harness", file))),
      [],
    );
  },
);

t.test("the source map turns a place in the bundle into one in the source", async (t) => {
  const [program] = find("dist/program-*.js");
  const lines = read(program).split("\n");
  const line = lines.findIndex((text) => text.includes("name a command"));
  const frame = `at main (${join(ROOT, program)}:${line + 1}:${lines[line].indexOf("name a command") + 1})`;
  const number =
    read("harness/cli/main.ts")
      .split("\n")
      .findIndex((text) => text.includes("name a command")) + 1;
  t.equal(sourceStack(frame), `at main (harness/cli/main.ts:${number})`);
});
