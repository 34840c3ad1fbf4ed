import t from "tap";
import { hideSecrets } from "../../harness/session/secrets.ts";

const KEY = "made-up-0123456789abcdefghijklmnopqrstuv";

t.test("a login is hidden whole, wrapped or cut short, and the length is kept", async (t) => {
  const stars = (count) => "*".repeat(count);
  t.equal(hideSecrets(`key="${KEY}" é`, [KEY]), `key="${stars(40)}" é`);
  t.equal(hideSecrets(`k=${KEY.slice(0, 25)}\n  ${KEY.slice(25)}.`, [KEY]), `k=${stars(25)}\n  ${stars(15)}.`);
  t.equal(hideSecrets(`${KEY.slice(0, 14)}…`, [KEY]), `${stars(14)}…`);
  t.equal(hideSecrets("a short-key and made-up-words", ["short-key", KEY]), `a ${stars(9)} and made-up-words`);
});
