// Stands here because this folder is run on every version of Node, and they copy differently.
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { listEntries } from "../../harness/evidence/seal.ts";
import { copyTree } from "../../harness/model/copy-tree.ts";
import { suiteOf, tempDir, writeFiles } from "../support/verify.ts";

function awkwardTree(t) {
  const dir = tempDir(t);
  writeFiles(dir, { "from/sub/run": "#!/bin/sh\n", "outside/file": "outside" });
  const links = { file: "../../outside/file", folder: "../../outside", dangling: "../../new", up: "..", self: "self" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dir, "from/sub", name));
  execFileSync("mkfifo", [join(dir, "from/pipe")]);
  return { dir, links, from: join(dir, "from"), to: join(dir, "deep/to") };
}

t.test("a copy that follows links holds none", async (t) => {
  const { from, to } = awkwardTree(t);
  copyTree(from, to, { links: "follow" });
  t.strictSame(Object.fromEntries(listEntries(to)), { "sub/file": true, "sub/folder/file": true, "sub/run": true });
  t.ok(statSync(join(to, "sub/run")).mode & 0o100);
});

t.test("a copy that keeps links keeps them as written, and is not written through by the next", async (t) => {
  const { dir, links, from, to } = awkwardTree(t);
  copyTree(from, to, { links: "keep", filter: (source) => !source.endsWith("/run") });
  t.strictSame(
    Object.fromEntries(readdirSync(`${to}/sub`).map((name) => [name, readlinkSync(`${to}/sub/${name}`)])),
    links,
  );
  writeFiles(dir, { "other/sub/file": "other", "other/sub/folder/file": "other" });
  copyTree(join(dir, "other"), to, { links: "keep" });
  t.equal(readFileSync(join(dir, "outside/file"), "utf8"), "outside");
});

t.test("a copy inside its source ends, and one onto its source is refused", async (t) => {
  const { from } = awkwardTree(t);
  copyTree(from, join(from, "sub/copy"), { links: "follow" });
  t.strictSame(readdirSync(join(from, "sub/copy/sub")), ["file", "folder", "run"]);
  t.throws(() => copyTree(join(from, "sub/run"), join(from, "sub/run"), { links: "keep" }), /onto itself/);
});

t.test("an unreadable folder is an error", { skip: process.getuid?.() === 0 && "root reads all" }, async (t) => {
  const { from, to } = awkwardTree(t);
  chmodSync(join(from, "sub"), 0);
  t.throws(() => copyTree(from, to, { links: "follow" }), { code: "EACCES" });
});

t.test("a check that writes through a link of home.copy leaves the checkout alone", async (t) => {
  const product = suiteOf(
    t,
    { "a.sh": 'echo changed >data/link && echo "ok - wrote"' },
    { config: { home: { copy: ["data"] } }, files: { "data/keep": "", real: "real" } },
  );
  symlinkSync(join(product.dir, "real"), join(product.dir, "data/link"));
  t.equal((await product.verify("run")).status, 0);
  t.equal(product.read("real"), "real");
});
