import t from "tap";
import { serveScript } from "../../harness/session/rehearsal/server.ts";

/** A conversation with the scripted model, in the shape that Claude Code gives it. */
function agentOn(model, id) {
  const messages: object[] = [];
  const send = async () => {
    const body = JSON.stringify({ tools: [{ name: "Bash" }], messages });
    const response = await fetch(`${model.url}/v1/messages`, {
      method: "POST",
      body,
      headers: { "x-claude-code-session-id": id },
    });
    const { content, error } = (await response.json()) as any;
    return error?.message ?? content[0].input?.command ?? content[0].text;
  };
  const add = (...content) => {
    if (messages.length > 0) messages.push({ role: "assistant", content: "earlier" });
    messages.push({ role: "user", content });
    return send();
  };
  const text = (words) => ({ type: "text", text: words });
  return {
    again: send,
    say: (...texts) => add(...texts.map(text)),
    result: (content, ...texts) => add({ type: "tool_result", content }, ...texts.map(text)),
    denied: (content) => add({ type: "tool_result", content, is_error: true }),
  };
}

async function serve(t, turns, values = {}) {
  const model = await serveScript(turns, values);
  t.teardown(model.close);
  return model;
}

t.test("agents play their own turns at once, with values from the run", async (t) => {
  const model = await serve(
    t,
    [
      {
        name: "order",
        when: "^order",
        calls: [{ run: "make {{home}}", expect: "id (?<made>\\w+)" }],
        reply: "made {{made}}",
      },
      { when: "^work on (?<task>.+)", repeat: true, calls: [{ run: "do {{task}} {{made}}", after: "order" }] },
      { when: "^never" },
    ],
    { home: "/a b/it's" },
  );
  const [primary, one, two] = ["p", "1", "2"].map((id) => agentOn(model, id));
  t.equal(await primary.say("work on instructions, which are no message", "order"), `make '/a b/it'"'"'s'`);
  const waiting = [one.say("work on x"), two.say("work on $(y)")];
  t.equal(await primary.again(), `make '/a b/it'"'"'s'`, "a request that is sent again gets the same answer");
  t.equal(await primary.result("id k7"), "made k7");
  t.same(await Promise.all(waiting), ["do x k7", "do '$(y)' k7"]);
  t.same([model.mismatch(), model.unplayed()], [undefined, ["/^never/"]]);
});

t.test("a message that comes during a turn is played after it", async (t) => {
  const model = await serve(t, [
    { when: "first", calls: [{ run: "a" }, { run: "b" }] },
    { when: "second", calls: [{ run: "c" }], reply: "both" },
  ]);
  const agent = agentOn(model, "p");
  const answers = [await agent.say("first"), await agent.result("", "a reminder", "second"), await agent.result("")];
  t.same([...answers, await agent.result("")], ["a", "b", "c", "both"]);
  t.match(await agent.say("first"), "no turn expects this message", "a turn is played once");
});

t.test("what the script did not expect is kept, with why", async (t) => {
  const turns = [{ when: "go", repeat: true, calls: [{ run: "a", expect: "^fine$" }] }];
  const cases: [(agent, model) => Promise<unknown>, string][] = [
    [(agent) => agent.result("not fine"), "a\nprinted nothing that matches /^fine$/:\nnot fine"],
    [(agent) => agent.denied("a hook said no"), "a\nwas not run by the agent:\na hook said no"],
    [
      (_, model) => fetch(`${model.url}/v1/chat`, { method: "POST" }),
      "the scripted model does not serve POST /v1/chat",
    ],
  ];
  for (const [act, why] of cases) {
    const model = await serve(t, turns);
    const agent = agentOn(model, "p");
    await agent.say("go");
    await act(agent, model);
    t.equal(model.mismatch(), why);
  }
});
