import { feature } from "verify-ledger";
import { besideHome, CHARTER, REGISTRY } from "./support/secondmate.ts";

export default feature({ needs: ["git", "bin/fm-home-seed.sh"] }, async (check) => {
  const { claim, must, read, waitFor } = check;
  const { bin } = check.using({ root: await check.privateCopy(), env: CHARTER });
  const seed = (id: string) => bin("fm-home-seed.sh", id, besideHome(check, id), "--no-projects");
  await must(seed("web-ui"));
  await waitFor("the first route", () => read(REGISTRY).includes("- web-ui "), 0);

  // Refusing the dotted name would keep the first route too.
  const { output } = await seed("web.ui");
  await waitFor("the seed to take or refuse the name", () => output.includes("web.ui"), 0);
  await claim("adding the second mate web.ui keeps the route to web-ui [known]").file(REGISTRY).contains("- web-ui ");
});
