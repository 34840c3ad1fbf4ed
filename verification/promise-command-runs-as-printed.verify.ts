import { feature } from "verify-ledger";
import { BINDING, PROMISE, promiseReply } from "./support/promise.ts";
import { pair, startRelay } from "./support/relay.ts";
import { besideHome } from "./support/secondmate.ts";

export default feature(
  { needs: ["jq", "tasks-axi", "bin/fm-public-followup.sh", "bin/fm-public-followup-emit.sh"] },
  async (check) => {
    const { claim, list, must, read, run, using, waitFor, write } = check;
    await startRelay(check);
    const home = besideHome(check, "captain home");
    write(`${home}/.tasks.toml`, read(".tasks.toml"));
    pair(check, home);
    await promiseReply(check, home);
    const { bin } = using({ env: { FM_HOME: home } });
    await must(bin("fm-public-followup.sh", "register", PROMISE, ...BINDING));

    const { stdout } = await must(bin("fm-public-followup.sh", "brief", PROMISE));
    const printed = await waitFor("a command in the brief", () => /^.*-emit\.sh(.*\\\n)+.*/m.exec(stdout)?.[0], 0);
    const filledIn = printed
      .replace(/<pr-merged[^>]*>/, "pr-merged")
      .replace("<key>=<value>", "pr_url=https://github.com/example/demo/pull/7")
      .replace(/<one [^>]*>/, "Merged.");

    await claim("the worker's report command runs as printed when the home's path has a space [known]")
      .succeeded(run("bash", "-c", filledIn))
      .value(() => list(`${home}/state/public-followup/events`).length, "the number of stored results")
      .equals(1);
  },
);
