import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { feature, type Repo } from "verify-ledger";
import { advanceOrigin } from "./support/clones.ts";

const CODE = { "AGENTS.md": "# Rules\n", "bin/tool.sh": "true\n" };

export default feature({ needs: ["git", "bin/fm-update.sh"], proves: ["fm-update"] }, async (check) => {
  const { claim, home, path, tmp, write } = check;
  const root = await check.privateCopy();
  const expected: string[] = [];
  const mate = (id: string, dir: string, says?: string) => {
    write(`state/${id}.meta`, `kind=secondmate\nhome=${dir}\nwindow=firstmate:fm-${id}\n`);
    if (says) expected.push(`secondmate ${id}: ${says}`);
  };
  const marked = (id: string, dir = join(tmp, id)) => {
    for (const [file, text] of Object.entries({ ...CODE, ".fm-secondmate-home": `${id}\n` }))
      write(join(dir, file), text);
    return dir;
  };
  const unsafe = (id: string, dir: string, why: string) => mate(id, dir, `skipped: unsafe home: ${why}`);
  const spoilt = (id: string, file: string, why: string, replace?: (path: string) => void) => {
    const dir = marked(id);
    rmSync(join(dir, file), { recursive: true, force: true });
    replace?.(join(dir, file));
    unsafe(id, dir, why);
  };

  unsafe("gone", join(tmp, "gone"), "not a directory");
  unsafe("own", home, "secondmate home cannot be the active firstmate home");
  unsafe("nested", marked("nested", path("nested")), "secondmate home cannot be inside the active firstmate home");
  unsafe("code", join(root, "docs"), "secondmate home cannot be inside the firstmate repo");
  unsafe("above", dirname(home), "secondmate home cannot be an ancestor of the active firstmate home");
  unsafe("around", dirname(root), "secondmate home cannot be an ancestor of the firstmate repo");
  const escapes = "secondmate state directory must resolve inside the secondmate home";
  spoilt("leaky", "state", escapes, (link) => symlinkSync(path("state"), link));
  spoilt("dangling", "state", escapes, (link) => symlinkSync(join(tmp, "nowhere"), link));
  spoilt("flat", "data", "secondmate data path is not a directory", (file) => write(file, ""));
  const marker = ".fm-secondmate-home";
  spoilt("unmarked", marker, "not a seeded secondmate home");
  spoilt("linked", marker, "secondmate marker must not be a symlink", (link) => symlinkSync("AGENTS.md", link));
  spoilt("taken", marker, "marked for secondmate docs, expected taken", (file) => write(file, "docs\n"));
  spoilt("ruleless", "AGENTS.md", "not a firstmate home (missing AGENTS.md)");
  spoilt("toolless", "bin", "not a firstmate home (missing bin/)");
  mate("plain", marked("plain"), "skipped: not a git repo");
  mate("itself", root);

  const clone = async (id: string, says: string, origin = true) => {
    const repo = await check.repo(join(tmp, id), { files: CODE, origin });
    mate(id, marked(id), says);
    return repo;
  };
  const behind = async (repo: Repo) => ({ ...repo, ...(await advanceOrigin(repo, { "bin/tool.sh": "false\n" })) });
  await clone("lone", "skipped: no origin remote", false);
  await (await clone("trunk", "skipped: cannot determine default branch", false)).git("branch", "--move", "trunk");
  await (await clone("offline", "skipped: fetch failed")).git("remote", "set-url", "origin", join(tmp, "nowhere"));
  const edited = await behind(await clone("edited", "skipped: dirty working tree"));
  write(join(edited.dir, "AGENTS.md"), "Its own rules\n");
  const locked = await behind(await clone("locked", "skipped: fast-forward failed"));
  write(join(locked.dir, ".git/index.lock"), "");
  const sound = await behind(await clone("sound", "updated A..B (instructions changed: bin)"));
  await sound.git("checkout", "--quiet", "--detach");
  mkdirSync(join(sound.dir, "state"));

  const firstmate = check.repoAt(root);
  await firstmate.git("checkout", "--quiet", "--detach");
  const update = await check.using({ root, timeoutSec: 120 }).bin("fm-update.sh");
  const lines = update.stdout.replace(/\w+\.\.\w+/, "A..B").replace(/(fast-forward failed): \S.*/, "$1");
  await claim("each second mate's home that is unsafe or cannot move is skipped with its reason")
    .succeeded(update, "firstmate: skipped: detached HEAD, expected main\n")
    .value(lines.match(/^secondmate .*/gm)?.sort(), "the report")
    .equals(expected.sort());
  await claim("the one sound home moves although it is detached, and only its mate is to be told")
    .succeeded(update, /^nudge-secondmates: fm-sound$/m)
    .value(await sound.git("rev-parse", "HEAD", "main"), "its commit and its main")
    .equals(`${sound.ahead}\n${sound.behind}`);
  await claim("the skipped homes keep their commits and their edits")
    .value([await edited.head(), await locked.head()], "their commits")
    .equals([edited.behind, locked.behind])
    .file(join(edited.dir, "AGENTS.md"))
    .equals("Its own rules\n");
});
