import { feature } from "verify-ledger";

export default feature({ needs: ["perl", "bin/fm-remote-file.sh"] }, async ({ bin, claim, must, write }) => {
  for (const name of ["notes.md", "-notes.md"]) write(`data/${name}`, "All is well.\n");
  await must(bin("fm-remote-file.sh", "get", "data/notes.md"));

  await claim("a document whose name starts with a dash is fetched like any other [known]")
    .succeeded(bin("fm-remote-file.sh", "get", "data/-notes.md"))
    .equals("All is well.\n");
});
