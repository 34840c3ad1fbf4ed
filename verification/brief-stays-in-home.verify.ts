import { relative } from "node:path";
import { feature } from "verify-ledger";

export default feature({ needs: ["bin/fm-brief.sh"] }, async ({ bin, claim, must, path, tmp }) => {
  await must(bin("fm-brief.sh", "plain", "demo", "--scout"));
  const outside = `${tmp}/outside`;
  await bin("fm-brief.sh", relative(path("data"), outside), "demo", "--scout");

  await claim("a task id that is a path writes nothing outside the home [known]").file(outside).absent();
});
