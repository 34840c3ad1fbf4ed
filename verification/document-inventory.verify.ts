import { feature } from "verify-ledger";

export default feature({ needs: ["git", "python3", "bin/fm-doc-audience-check.sh"] }, async ({ bin, claim, repo }) => {
  const rows = ["fm-doc-audience-check"];
  const inventory = (audiences: Record<string, string>): Record<string, string> => ({
    "docs/documentation-audiences.json": JSON.stringify({
      version: 1,
      scope: { trackedPatterns: ["*.md", "*.mdx", "*.rst", "*.txt", "docs/examples/*"] },
      allowedAudiences: ["user", "maintainer"],
      setupAudiences: ["user"],
      readmeSetupTargets: ["docs/setup.md"],
      requiredOwnerPointers: [{ source: "README.md", target: "docs/setup.md" }],
      surfaces: Object.entries(audiences).map(([path, audience]) => ({ path, audience })),
    }),
  });
  const listed = { "README.md": "user", "docs/setup.md": "user" };
  const page = "docs/café notes.md";
  const tree = await repo("tree", {
    files: {
      "README.md": "[Set up](docs/setup.md#first-run)\n",
      "docs/setup.md": "# First run\n",
      ...inventory(listed),
    },
  });
  const checkAfter = async (files: Record<string, string>) => {
    await tree.commit(files);
    return bin("fm-doc-audience-check.sh", "--root", tree.dir);
  };

  await claim("documents that are all listed and linked pass, and are counted", rows).succeeded(
    bin("fm-doc-audience-check.sh", "--root", tree.dir),
    "ok surfaces=2 local_links=1",
  );
  await claim("a new document that the inventory lacks is named", rows).refused(
    checkAfter({ [page]: "[Back](../README.md)\n" }),
    `unclassified: ${page}`,
  );
  await claim("it passes once it has an audience", rows).succeeded(
    checkAfter(inventory({ ...listed, [page]: "maintainer" })),
    "ok surfaces=3 local_links=2",
  );
  await claim("a link to a missing file is named", rows).refused(
    checkAfter({ [page]: "[Gone](gone.md)\n" }),
    `unresolved local link in ${page}: gone.md`,
  );
  await claim("a link to a missing heading is named", rows).refused(
    checkAfter({ [page]: "[Later](setup.md#second-run)\n" }),
    /unresolved local anchor .*#second-run/,
  );
  await claim("the README may not send a new user to a maintainer's page", rows).refused(
    checkAfter(inventory({ ...listed, [page]: "user", "docs/setup.md": "maintainer" })),
    /docs\/setup.md has disallowed audience/,
  );
});
