import t from "tap";
import { fileNeeds } from "../support/needs.ts";
import { lastStep, logged, productWith, REAL } from "./fixture.ts";

fileNeeds(t, "tmux", "tar");

t.setTimeout(300_000);
const check = (body, options = "") =>
  `export default feature({ session: true, ${options} }, async ({ session, claim }) => {\n${body}\n});`;
const WRITE = '{ say: "do echo one > data/x", until: "file.exists:data/x", budgetSec: 60, rows: ["a"] }';

t.test("a TypeScript check holds a session under the rules of a trace", async (t) => {
  const product = productWith(
    t,
    {
      "talks.ts": check(`await session.play(${WRITE});
        await session.say("do sleep 0.3; echo two >> data/x");
        await claim("both lines are there", ["b"]).file("data/x").equals("one\\ntwo\\n");
        await claim("it has a project").value((await session.places()).projectOrigin).contains("greeter.git");`),
      "silent.ts": check('await claim("anything", ["a"]).value(1).equals(1);'),
      "vacuous.ts": check(`await session.play(${WRITE}); await session.play(${WRITE});`),
      "steers.ts": check(`await session.play(${WRITE}); await session.say("run tools/add.sh").catch(() => {});`),
      "slow.ts": check(
        'await session.play({ say: "hello", until: "file.exists:data/x", budgetSec: 3600 });',
        "timeoutSec: 4",
      ),
    },
    { config: { sources: { bin: ["tools/*"] } }, files: { "tools/add.sh": "echo\n" } },
  );
  const run = await product.verifyWith(REAL, "run", "--jobs", "5");
  t.match(
    run.feature("talks"),
    { outcome: "passed", grade: "session", session: { health: { ok: true } } },
    run.stdout + run.stderr,
  );
  t.same(
    run.feature("talks").claims.map(({ rows }) => rows),
    [["a"], [], ["b"], [], []],
  );
  t.match(run.feature("silent"), { outcome: "failed", fault: "it is declared a session, and held none" });
  t.match(lastStep(run, "vacuous"), { vacuous: true });
  t.match(run.feature("steers"), { outcome: "failed", fault: "steers the agent by naming the script tools/add.sh" });
  t.equal(logged(run, "steers", "heard").length, 1);
  t.match(run.feature("slow"), { outcome: "failed", fault: "timed out after 4 s" });
});
