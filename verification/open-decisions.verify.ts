import { feature } from "verify-ledger";
import { report } from "./support/watcher.ts";

export default feature({ needs: ["bin/fm-wake-drain.sh"], proves: ["fm-wake-drain"] }, async (check) => {
  const { bin, claim } = check;
  const drain = () => bin("fm-wake-drain.sh");

  const question = `call it "café" or '$HOME' at 100%s?`;
  report(check, "naming", `needs-decision [key=name]: ${question}`, "working: writing the tests meanwhile");
  await claim("an open decision is listed in the worker's words, although later reports bury it").succeeded(
    drain(),
    "OPEN DECISIONS",
    `naming [key=name] needs-decision: ${question}`,
  );

  report(check, "store", "needs-decision: [key=engine] SQLite or Postgres?", "needs-decision: [key=port] 80 or 8080?");
  await claim("two open decisions with different keys are both listed").succeeded(
    drain(),
    /^store .*key=engine.*SQLite or Postgres\?$/m,
    /^store .*key=port.*80 or 8080\?$/m,
  );

  report(check, "deploy", "blocked [key=token]: no token", "needs-decision [key=region]: east or west?");
  report(check, "naming", "resolved [key=region]: west", "done: all tests pass");
  const third = await drain();
  await claim("a blocker is listed with the decisions").succeeded(third, "deploy [key=token] blocked: no token");
  await claim("neither another task's answer nor the end of the work closes a decision").succeeded(
    third,
    "east or west?",
    question,
  );

  report(check, "deploy", "resolved [key=token]: the token is in place");
  await claim("resolving one key closes that one alone").succeeded(drain(), "east or west?").lacks("no token");
});
