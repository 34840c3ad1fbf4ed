import { feature } from "verify-ledger";
import { advanceOrigin, cloneBehind } from "./support/clones.ts";

export default feature({ needs: ["git", "bin/fm-update.sh", "bin/fm-home-seed.sh"] }, async (check) => {
  const { claim, read, write } = check;
  const rows = ["fm-update", "agents-12-self-update"];
  const root = await check.privateCopy();
  const firstmate = check.repoAt(root);
  const { bin } = check.using({ root });
  const project = await cloneBehind(check, "demo");

  const current = await claim("a current firstmate has nothing to read again", rows).succeeded(
    bin("fm-update.sh"),
    "firstmate: already current",
    "reread-firstmate: no",
  );
  if (!current) return;

  const notes = await advanceOrigin(firstmate, { NEWS: "nothing that an agent reads\n" });
  await claim("an update that leaves the instructions alone asks for no new reading", rows)
    .succeeded(bin("fm-update.sh"), "firstmate: updated", "reread-firstmate: no")
    .value(() => firstmate.head())
    .equals(notes.ahead);

  const mate = check.repoAt(`${check.tmp}/docs-mate`);
  const seed = check.using({ root, env: { FM_SECONDMATE_CHARTER: "Keeps the manual" } });
  await check.must(seed.bin("fm-home-seed.sh", "docs", mate.dir, "--no-projects"));
  const charter = read(`${mate.dir}/data/charter.md`);
  const rule = await advanceOrigin(firstmate, { "AGENTS.md": `${read(`${root}/AGENTS.md`)}\nA new rule.\n` });

  write(`${root}/NEWS`, "the captain's own edit\n");
  await claim("a checkout with uncommitted changes is skipped and keeps them", rows)
    .succeeded(bin("fm-update.sh"), "firstmate: skipped: dirty working tree", "reread-firstmate: no")
    .file(`${root}/NEWS`)
    .equals("the captain's own edit\n")
    .value(() => firstmate.head())
    .equals(rule.behind);
  await firstmate.git("checkout", "--quiet", "--", "NEWS");

  const update = await bin("fm-update.sh");
  await claim("new instructions arrive by fast-forward, and the first mate is told to read them", rows)
    .succeeded(update, "instructions changed: AGENTS.md", "reread-firstmate: yes")
    .file(`${root}/AGENTS.md`)
    .contains("A new rule.")
    .value(() => firstmate.head())
    .equals(rule.ahead);
  await claim("a second mate's home follows, and keeps its own records", [...rows, "readme-secondmates"])
    .succeeded(update, "secondmate docs: updated")
    .value(() => mate.head())
    .equals(rule.ahead)
    .file(`${mate.dir}/data/charter.md`)
    .equals(charter);
  await claim("an update neither fetches nor moves a project", rows)
    .succeeded(update, "firstmate: updated")
    .value(() => project.git("rev-parse", "HEAD", "origin/main"))
    .equals(`${project.behind}\n${project.behind}`);

  await advanceOrigin(firstmate, { NEWS: "newer still\n" });
  await firstmate.git("checkout", "--quiet", "-b", "experiment");
  await claim("a checkout on another branch is skipped", rows)
    .succeeded(bin("fm-update.sh"), "firstmate: skipped: on experiment")
    .value(() => firstmate.git("rev-parse", "HEAD", "main"))
    .equals(`${rule.ahead}\n${rule.ahead}`);

  await firstmate.git("checkout", "--quiet", "main");
  const own = await firstmate.commit({ LOCAL: "a commit of the captain's\n" });
  await claim("a checkout with commits of its own is neither merged nor reset", rows)
    .succeeded(bin("fm-update.sh"), "firstmate: skipped: diverged")
    .value(() => firstmate.head())
    .equals(own);
  await claim("there is no way to force it", ["fm-update"]).refused(bin("fm-update.sh", "--force"), /usage:/);
});
