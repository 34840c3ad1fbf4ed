// The rules between the stages, with the agents' answers given. recon.test.ts runs the real programs.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as turn } from "node:timers/promises";
import t from "tap";
import { parseAnswer } from "../../harness/guide/recon/answers.ts";
import { checkCitations } from "../../harness/guide/recon/citations.ts";
import { investigate } from "../../harness/guide/recon/stages.ts";
import { tempDir, writeFiles } from "../support/verify.ts";

const base = tempDir(t);
const root = join(base, "copy");
writeFiles(base, { "copy/a.txt": "first  line\r\nsecond line\r\n", "outside.txt": "first line\n" });
symlinkSync("../outside.txt", join(root, "link"));
const evidence = [{ at: "a.txt:1", quote: "first line" }];
const claim = (text, more = {}) => ({ claim: text, evidence, ...more });
const unit = (key, model = "sonnet") => ({ key, brief: `About ${key}`, model });

/** A role without an answer is an agent that died. */
async function play(units, answers, mode: any = "all") {
  const [asked, logged] = [[], []];
  let working = 0;
  const ask = async (role, name, model, input) => {
    asked.push({ role, name, model, input, others: working++ });
    await turn();
    working--;
    return answers[role] && parseAnswer(role, JSON.stringify(answers[role]));
  };
  const found = await investigate(units, mode, { root, ask, log: (line) => logged.push(line) });
  const of = (role) => asked.find((call) => call.role === role);
  return { ...found, asked, logged, of, verdicts: found.items.map(({ verdict }) => verdict) };
}

t.test("ten units and three gaps are the most, and the rest are named", async (t) => {
  const units = Array.from({ length: 12 }, (_, at) => unit(`u${at}`));
  const found = await play(units, { mapper: { claims: [claim("c")] }, critic: { gaps: [..."vwxyz"] } });
  t.equal(found.asked.length, 16);
  t.same(
    [found.dropped_units, found.unfilled_gaps],
    [
      ["u10", "u11"],
      ["y", "z"],
    ],
  );
  t.match(found.logged, ["u10, u11"]);
  t.same(
    ["critic", "verifier", "synthesizer"].map((role) => found.of(role).others),
    [0, 0, 0],
    "each is a barrier",
  );
  t.same([found.of("critic").input.claims.length, found.of("verifier").input.claims.length], [10, 13]);
  t.same([...new Set(found.verdicts)], ["unverifiable"], "the verifier died");
});

t.test("a citation holds only where its quote is", async (t) => {
  const fault = (at, quote = "first line") =>
    checkCitations(root, [{ at, quote }])
      .faults.join()
      .slice(at.length + 2);
  t.same([fault("./a.txt:1"), fault(`${root}/a.txt:1-2`, "second"), fault("a.txt:1", "line\nsecond")], ["", "", ""]);
  t.equal(fault("a.txt:2"), "the quote is not there");
  t.equal(fault("a.txt:3"), "the file ends at line 2");
  t.equal(fault("a.txt:1", " "), "nothing is quoted");
  t.same([fault("a.txt"), fault("a.txt:0")], ["not a file:line", "not a file:line"]);
  t.equal(fault("b.txt:1"), "there is no such file");
  t.same([fault("../outside.txt:1"), fault("link:1")], ["outside the checkout", "outside the checkout"]);
});

t.test("what has no evidence is dropped before anyone builds on it", async (t) => {
  const claims = [
    claim("bare", { evidence: [] }),
    claim("vague", { evidence: ["trust me"] }),
    claim("made up", { evidence: [...evidence, { at: "a.txt:9", quote: "x" }] }),
    claim("searched", { evidence: [{ command: "grep -r x .", output: "" }] }),
  ];
  const found = await play([unit("u")], { mapper: { claims } });
  t.same(
    found.dropped_items.map((item) => item.claim),
    ["bare", "vague", "made up"],
  );
  t.match(found.items, [{ claim: "searched", evidence: [{ checked: false }] }]);
  t.notMatch(JSON.stringify(found.asked), /bare|vague|made up/);
});

t.test("only an earned verdict stands, and a rejected claim goes no further", async (t) => {
  const said = [
    { verdict: "confirmed", evidence },
    { verdict: "adjusted", evidence, correction: "mended" },
    { verdict: "rejected", evidence },
    { verdict: "rejected" },
    { verdict: "confirmed", evidence: [{ at: "a.txt:2", quote: "first" }] },
    { verdict: "adjusted", evidence },
    { verdict: "not-checked", evidence },
  ];
  const work = (title, ...claims) => ({ title, claims });
  const found = await play([unit("u")], {
    mapper: { claims: Array.from({ length: 8 }, (_, at) => claim(`claim ${at + 1}`)) },
    verifier: { verdicts: said.map((verdict, at) => ({ id: `u#${at + 1}`, ...verdict })) },
    synthesizer: {
      summary: "s",
      work_items: [work("kept", "u#1", "u#4"), work("on a rejected one", "u#3"), work("bare")],
    },
  });
  t.same(found.verdicts, ["confirmed", "adjusted", "rejected", ...Array(5).fill("unverifiable")]);
  const { input } = found.of("synthesizer");
  t.same([input.verified.map((item) => item.claim), input.open_questions.length], [["claim 1", "mended"], 5]);
  t.notMatch(JSON.stringify(input), /claim 3|u#3/);
  t.same(found.work_items, [{ title: "kept", why: "", claims: ["u#1", "u#4"], unconfirmed: ["u#4"] }]);
});

t.test("what the mode leaves out is not-checked, except from haiku", async (t) => {
  const answers = {
    mapper: { claims: [claim("key", { key: true }), claim("minor")] },
    verifier: { verdicts: ["s#1", "s#2", "h#1", "h#2"].map((id) => ({ id, verdict: "confirmed", evidence })) },
  };
  const units = [unit("s"), unit("h", "haiku")];
  t.same((await play(units, answers, "key")).verdicts, ["confirmed", "not-checked", "confirmed", "confirmed"]);
  const none = await play(units, answers, "none");
  t.same(none.verdicts, ["not-checked", "not-checked", "confirmed", "confirmed"]);
  t.equal(none.of("verifier").model, "opus");
});

t.test("an answer is found inside a fence or a sentence", async (t) => {
  for (const text of ['See {this}:\n```json\n{"gaps": ["g"]}\n```\n', 'Here: {"gaps": ["g"]}.'])
    t.same(parseAnswer("critic", text), { gaps: ["g"] });
  t.throws(() => parseAnswer("critic", "No gaps."), /not the JSON/);
});
