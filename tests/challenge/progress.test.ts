import { mock } from "node:test";
import t from "tap";
import { withProgress } from "../../harness/challenge/progress.ts";

t.test("a long stage says each minute what is done and what runs, and is silent before and after", async (t) => {
  mock.timers.enable({ apis: ["setInterval"] });
  t.teardown(() => mock.timers.reset());
  const said = [];
  const work = async ({ onStart, onFinish }) => {
    onStart({ name: "add" });
    onStart({ name: "list" });
    mock.timers.tick(59_000);
    t.same(said, []);
    mock.timers.tick(1000);
    onFinish({ name: "add" });
    mock.timers.tick(60_000);
    throw new Error("stopped");
  };
  await t.rejects(
    withProgress("base", 3, (line) => said.push(line), work),
    /stopped/,
  );
  mock.timers.tick(600_000);
  t.same(said, ["base: 0 of 3 features done; running add, list", "base: 1 of 3 features done; running list"]);
});
