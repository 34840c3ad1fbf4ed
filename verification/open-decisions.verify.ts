import { feature } from "verify-ledger";
import { report } from "./support/watcher.ts";

const QUESTION = `call it "café" or '$HOME' at 100%s?`;

export default feature({ needs: ["bin/fm-wake-drain.sh"], proves: ["fm-wake-drain"] }, async (check) => {
  const { bin, claim } = check;

  report(check, "naming", `needs-decision [key=name]: ${QUESTION}`, "working: writing the tests meanwhile");
  report(check, "store", "needs-decision: [key=engine] SQLite or Postgres?", "needs-decision: [key=port] 80 or 8080?");
  report(check, "deploy", "blocked [key=token]: no token", "needs-decision [key=region]: east or west?");
  const first = await bin("fm-wake-drain.sh");
  await claim("an open decision is listed in the worker's words, although later reports bury it").succeeded(
    first,
    "OPEN DECISIONS",
    `naming [key=name] needs-decision: ${QUESTION}`,
  );
  await claim("two open decisions with different keys are both listed").succeeded(
    first,
    /^store .*key=engine.*SQLite or Postgres\?$/m,
    /^store .*key=port.*80 or 8080\?$/m,
  );
  await claim("a blocker is listed with the decisions").succeeded(first, "deploy [key=token] blocked: no token");

  report(check, "deploy", "resolved [key=token]: the token is in place");
  report(check, "naming", "resolved [key=region]: west", "done: all tests pass");
  const second = await bin("fm-wake-drain.sh");
  await claim("resolving one key closes that one alone").succeeded(second, "deploy [key=region]").lacks("no token");
  await claim("neither another task's answer nor the end of the work closes a decision").succeeded(
    second,
    "east or west?",
    QUESTION,
  );
});
