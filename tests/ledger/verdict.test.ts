import fc from "fast-check";
import t from "tap";
import { computeVerdict } from "../../harness/ledger/verdict.ts";

const row = (status, more = {}) => ({
  id: "r",
  source: "bin:r",
  behavior: "b",
  status,
  ref: "f",
  evidence: "",
  line: 2,
  ...more,
});
const feature = (outcome, grade = "drive", claims = [{ ok: outcome !== "failed", rows: ["r"] }], name = "f") => ({
  name,
  outcome,
  grade,
  claims,
});
const receipt = (...stale) => ({ receipts: new Map([["r", { stale }]]) });
const RECORDED = { evidence: `${"a".repeat(40)} held through step 1, health clean; somewhere` };
const [HELD, FAILED] = [[{ ok: true, rows: ["r"] }], [{ ok: false, rows: ["r"] }]];

// Each case is [row, features, more input, how it counts, the grade that exercised it].
const RULES = {
  "a row whose source is gone": [
    row("proven"),
    [feature("failed")],
    { holes: { gone: new Map([["r", "gone"]]), withoutRow: [] } },
    "blocked-here",
  ],
  "a failed claim of any feature": [
    row("proven"),
    [feature("passed"), feature("failed", "drive", FAILED, "g")],
    {},
    "broken",
    "drive",
  ],
  "a failed claim on an unproven row": [row("unproven"), [feature("failed")], {}, "broken"],
  "a failed ref whose claims on the row held": [row("proven"), [feature("failed", "drive", HELD)], {}, "broken"],
  "a failed session, despite a receipt": [row("proven"), [feature("failed", "session")], receipt(), "broken"],
  "a flaky ref": [row("proven"), [feature("flaky")], {}, "broken"],
  "a ref that passed": [row("proven"), [feature("passed")], {}, "proven", "drive"],
  "a session where a drive would do": [row("proven"), [feature("passed", "session")], {}, "proven", "session"],
  "a drive where a session is needed": [row("proven"), [feature("passed")], { proof: "session" }, "unproven", "drive"],
  "a drive, where that is enough for this kind": [
    row("proven"),
    [feature("passed")],
    { proof: { bin: "drive", "*": "session" } },
    "proven",
    "drive",
  ],
  "a drive, where it is not": [
    row("proven"),
    [feature("passed")],
    { proof: { readme: "drive", "*": "session" } },
    "unproven",
    "drive",
  ],
  "a ref whose claims name other rows": [
    row("proven"),
    [feature("passed", "drive", [{ ok: true, rows: [] }])],
    {},
    "unproven",
  ],
  "a feature's own row": [
    row("proven", { source: "feature:f" }),
    [feature("passed", "drive", [{ ok: true, rows: [] }])],
    {},
    "proven",
    "drive",
  ],
  "a pass by a feature that is not the ref": [
    row("proven"),
    [feature("passed", "drive", HELD, "g")],
    {},
    "unproven",
    "drive",
  ],
  "a script seen not to run": [
    row("proven"),
    [feature("passed", "drive", [{ ...HELD[0], unearned: ["r"] }] as any)],
    {},
    "unproven",
  ],
  "a skip after claims that held": [row("proven"), [feature("skipped")], {}, "unproven"],
  "a ref that did not run": [row("proven"), [], {}, "unproven"],
  "a rehearsal": [row("proven"), [feature("passed", "rehearsal")], {}, "unproven", "rehearsal"],
  "a failed rehearsal": [row("proven"), [feature("failed", "rehearsal")], receipt(), "proven"],
  "a fault of the environment": [row("proven"), [feature("error", "session", FAILED)], receipt(), "proven"],
  "a stale receipt": [row("proven"), [], receipt("bin/r"), "proven"],
  "a stale receipt under --fresh": [row("proven"), [], { ...receipt("bin/r"), fresh: true }, "unproven"],
  "recorded evidence without a receipt": [row("proven", RECORDED), [], {}, "unproven"],
  "the same in the original's layout": [
    row("proven", { ...RECORDED, meaning: { features: ["f"], isVouchedFor: true } }),
    [],
    {},
    "proven",
  ],
  "a pass that was not recorded": [row("unproven"), [feature("passed")], {}, "unproven", "drive"],
  "a blocked row": [row("blocked-here"), [], {}, "blocked-here"],
};

t.test("the first rule that fits decides a row", async (t) => {
  for (const [name, [one, features, more, counts, exercised]] of Object.entries<any>(RULES)) {
    const [verdict] = computeVerdict({ rows: [one], features, proof: "drive", ...more }).rows;
    t.same([verdict.counts, verdict.exercised], [counts, exercised], name);
  }
});

t.test("properties", async (t) => {
  const [ids, names] = [
    ["a", "b", "c", "d"],
    ["f", "g", "h"],
  ];
  const rows = fc.tuple(
    ...ids.map((id) =>
      fc.record({
        id: fc.constant(id),
        source: fc.constantFrom("bin:x", "readme:x", "feature:f"),
        status: fc.constantFrom("proven", "proven", "unproven", "broken", "blocked-here"),
        ref: fc.constantFrom(...names),
        meaning: fc.constantFrom(
          undefined,
          { features: ["f", "g"], provenByPassOf: "f" },
          { features: ["h"], isVouchedFor: true },
        ),
      }),
    ),
  );
  const features = fc.tuple(
    ...names.map((name) =>
      fc
        .record({
          outcome: fc.constantFrom("passed", "passed", "failed", "skipped", "flaky", "error"),
          grade: fc.constantFrom("drive", "rehearsal", "session"),
          claims: fc.array(fc.record({ ok: fc.boolean(), rows: fc.subarray(ids) }), { maxLength: 3 }),
        })
        .map((made) => ({
          ...made,
          name,
          claims: made.claims.map((claim) => ({ ...claim, ok: claim.ok || /passed|skipped/.test(made.outcome) })),
        })),
    ),
  );
  const input = fc.record({
    rows,
    features,
    proof: fc.constantFrom("drive", "session", { bin: "drive", "*": "session" }),
    receipts: fc.subarray(ids).map((some) => new Map(some.map((id) => [id, { stale: id < "c" ? ["file"] : [] }]))),
    holes: fc.subarray(ids).map((some) => ({
      gone: new Map(some.slice(2).map((id) => [id, "gone"])),
      withoutRow: some.map((id) => ({ id })),
    })),
    fresh: fc.boolean(),
  });
  const holds = (name, predicate) =>
    t.equal(fc.check(fc.property(input, fc.nat(2), predicate), { seed: 5, numRuns: 2000 }).counterexample, null, name);

  holds("the four counts sum to the total", (given) => {
    const { total, proven, unproven, broken, blocked, exercised, driven, rehearsed } = computeVerdict(given).counts;
    return (
      total === 4 + given.holes.withoutRow.length &&
      proven + unproven + broken + blocked === total &&
      driven + rehearsed <= exercised
    );
  });
  holds("turning a pass into anything else never raises the proven count", (given, index) =>
    ["skipped", "failed", "flaky", "error"].every((outcome) => {
      const worse = given.features.map((one, at) =>
        at === index && one.outcome === "passed" ? { ...one, outcome } : one,
      );
      return computeVerdict({ ...given, features: worse }).counts.proven <= computeVerdict(given).counts.proven;
    }),
  );
  holds("rehearsals alone change no count", (given) => {
    const rehearsed = computeVerdict({
      ...given,
      features: given.features.map((one) => ({ ...one, grade: "rehearsal" })),
    });
    return (
      String(rehearsed.rows.map(({ counts }) => counts)) ===
      String(computeVerdict({ ...given, features: [] }).rows.map(({ counts }) => counts))
    );
  });
});
