import { rmSync } from "node:fs";
import { feature } from "verify-ledger";
import { startRelay } from "./support/relay.ts";

export default feature({ needs: ["curl", "jq", "bin/fm-lock.sh", "bin/fm-x-poll.sh"] }, async (check) => {
  const { claim, must, path, waitFor, write } = check;
  const { bin } = check.using({ under: ["sh", "-c", 'umask 022; exec "$@"', "sh"] });
  await startRelay(check);
  // The folder's mode matters, so firstmate makes it, as in a new home.
  rmSync(path("state"), { recursive: true });
  await must(bin("fm-lock.sh", "status"));
  write(".env", "FMX_PAIRING_TOKEN=wrong\n");
  const first = await must(bin("fm-x-poll.sh"));
  await waitFor("the first report", () => first.stdout.includes("HTTP 401"), 0);

  await claim("a second poll with the same rejected token is silent [known]").succeeded(bin("fm-x-poll.sh")).equals("");
});
