import { feature } from "verify-ledger";
import { advanceOrigin } from "./support/clones.ts";

export default feature({ needs: ["git", "bin/fm-fleet-sync.sh"] }, async (check) => {
  const root = await check.privateCopy();
  const firstmate = check.repoAt(root);
  const { behind } = await advanceOrigin(firstmate, { NEWS: "a newer firstmate\n" });
  check.write(`${root}/projects/notes/ideas.txt`, "not a repository\n");

  const sync = await check.must(check.using({ root, env: { FM_HOME: root } }).bin("fm-fleet-sync.sh"));
  await check
    .claim("a plain folder among the projects does not make a refresh update firstmate itself [known]")
    .value(() => firstmate.head(), "firstmate's own commit")
    .equals(behind)
    .succeeded(sync, "notes: skipped");
});
