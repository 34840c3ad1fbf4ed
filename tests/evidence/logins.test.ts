import t from "tap";
import { makeRedactor } from "../../harness/evidence/redact.ts";

const KEY = "made-up-0123456789abcdefghijklmnopqrstuv";

t.test("a login is hidden whole, wrapped or cut short, and the length is kept", async (t) => {
  const stars = (count) => "*".repeat(count);
  const redactor = makeRedactor([]);
  redactor.addLogin([KEY, "short-key"]);
  for (const [text, hidden] of [
    [`key="${KEY}" é`, `key="${stars(40)}" é`],
    [`k=${KEY.slice(0, 25)}\n│ ${KEY.slice(25)}.`, `k=${stars(25)}\n│ ${stars(15)}.`],
    [`${KEY.slice(0, 14)}…`, `${stars(14)}…`],
    ["a short-key and made-up-words", `a ${stars(9)} and made-up-words`],
  ])
    t.equal(redactor.text(text), hidden);
});
