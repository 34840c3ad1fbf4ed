import { feature } from "verify-ledger";

export default feature({ needs: ["bin/fm-brief.sh"] }, async ({ bin, claim, must }) => {
  await must(bin("fm-brief.sh", "plain", "demo", "--scout"));

  await claim("a brief without a project is refused with a word on what is missing, and leaves nothing [known]")
    .refused(bin("fm-brief.sh", "audit", "--scout"), /^(error|usage):.*(repo|project)/im)
    .file("data/audit")
    .absent();
});
