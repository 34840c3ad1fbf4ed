// Each parser of ours, on texts made of its own signs: it answers or refuses, and what it accepts means what was written.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import t from "tap";
import { readTags } from "../../harness/assertions/tags.ts";
import { readPremises } from "../../harness/guide/premise/file.ts";
import { Refusal } from "../../harness/model/refusal.ts";
import { parseLine } from "../../harness/run/claim-lines.ts";
import { shell } from "../../harness/run/kinds/shell.ts";
import { readTypeScriptHeader } from "../../harness/run/kinds/typescript-header.ts";
import { catalogOf } from "../../harness/session/predicates/catalog.ts";
import { parseConditions } from "../../harness/session/predicates/until.ts";

const textOf = (...signs) => fc.array(fc.constantFrom(...signs), { maxLength: 14 }).map((parts) => parts.join(""));
const names = fc.uniqueArray(fc.stringMatching(/^[a-z][a-z0-9-]{0,6}$/), { minLength: 1, maxLength: 3 });
const holds = (t, name, property) => t.equal(fc.check(property, { seed: 11, numRuns: 500 }).counterexample, null, name);

t.test("claim lines", async (t) => {
  const text = textOf("a", " ", "[", "]", "rows:", "#", " - ", "é", "1", "known");
  holds(
    t,
    "the last tag names the rows, whatever comes before it",
    fc.property(
      text,
      names,
      (before, rows) => readTags(`x${before} [rows: ${rows.join(" ")}]`).rows.join() === rows.join(),
    ),
  );
  holds(
    t,
    "a failure is never read as a pass",
    fc.property(text, text, (before, after) => parseLine(`${before}not ok - ${after}x`)?.ok === false),
  );
});

t.test("conditions", async (t) => {
  const catalog = catalogOf({});
  const source = textOf(
    "file.exists:",
    "file.lines:",
    "turn.ended",
    "a",
    "/",
    "..",
    ":",
    ">=",
    "1",
    "0",
    "!",
    "&&",
    " ",
    "\\",
  );
  holds(
    t,
    "each part is a condition or a fault, and no path leaves the home",
    fc.property(source, (text) => {
      const { conditions, faults } = parseConditions(text, catalog);
      const isInside = conditions.every(({ args: [path = "a"] }) => join("/home", path).startsWith("/home"));
      return isInside && conditions.length + faults.length === text.split("&&").length;
    }),
  );
});

t.test("headers", async (t) => {
  const noise = textOf("feature", "(", ")", "{", "}", "[", "]", ",", "needs", ":", '"', "`", "/", "#", "\n", " ");
  holds(
    t,
    "nothing after a shell check's header changes its needs",
    fc.property(
      names,
      noise,
      (needs, rest) => shell.readHeader(`# needs: ${needs.join(" ")}\ntrue\n${rest}`).needs.join() === needs.join(),
    ),
  );
  holds(
    t,
    "nothing after the options of a TypeScript check changes them",
    fc.property(
      names,
      noise,
      (needs, rest) =>
        readTypeScriptHeader(`feature({ needs: ${JSON.stringify(needs)} }${rest}`).needs.join() === needs.join(),
    ),
  );
  holds(
    t,
    "no noise makes a session",
    fc.property(noise, (text) => readTypeScriptHeader(text).grade === "drive"),
  );
});

t.test("premises", async (t) => {
  const file = join(t.testdir(), "premises.json");
  const value = fc.oneof(
    textOf("a", "*", "/", "..", "!", "(", "\\", "|", "{"),
    fc.integer({ min: -1, max: 2 }),
    fc.boolean(),
    fc.constant([]),
  );
  const entry = fc.dictionary(fc.constantFrom("files", "file", "count", "matches", "contains", "exists"), value, {
    maxKeys: 2,
  });
  holds(
    t,
    "a premise is read with every key, or refused",
    fc.property(entry, (keys) => {
      writeFileSync(file, JSON.stringify([{ premise: "p", ...keys }]));
      try {
        return Object.keys(readPremises(file)[0]).length === Object.keys(keys).length + 1;
      } catch (error) {
        return error instanceof Refusal;
      }
    }),
  );
});
