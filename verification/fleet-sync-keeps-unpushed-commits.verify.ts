import { feature } from "verify-ledger";

export default feature({ needs: ["git", "bin/fm-fleet-sync.sh"] }, async ({ bin, claim, must, repo }) => {
  const project = await repo("projects/demo", { origin: true });
  await project.git("checkout", "--quiet", "-b", "fix");
  await project.commit({ "fix.txt": "reviewed\n" });
  await project.git("push", "--quiet", "--set-upstream", "origin", "fix", "fix:main");
  await project.git("branch", "--quiet", "--set-upstream-to=origin/fix");
  const unpushed = await project.commit({ "more.txt": "exists only here\n" });
  await project.git("checkout", "--quiet", "main");
  await project.git("--git-dir", `${project.origin}`, "branch", "--delete", "--force", "fix");

  await claim("a commit that was never pushed is still on a branch after a refresh [known]")
    .succeeded(await must(bin("fm-fleet-sync.sh", "demo")), "demo: synced")
    .value(() => project.git("branch", "--contains", unpushed), "the branches that hold the commit")
    .contains("fix");
});
