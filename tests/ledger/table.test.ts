import { truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import t from "tap";
import { appendRow, setCells } from "../../harness/ledger/edit.ts";
import { formatTable, parseTable } from "../../harness/ledger/table.ts";
import { HEADER, suiteOf } from "../support/verify.ts";

const GRID = [
  ["id", "source", "behavior", "status", "ref", "evidence"],
  ["a", "doc:verify.config.json", '"Do X is armed', "proven", "one", ""],
  ["b", "doc:verify.config.json", "Café, naïve; plain", "broken", "#2", "a note"],
  ["c", "feature:one", 'Fits a 3" disk', "unproven", "ABC-3", ""],
];
const write = (grid, end = "\n") => grid.map((cells) => cells.join("\t") + end).join("");
const eachCell = (change) => GRID.map((cells) => cells.map(change));
const CLEAN = write(GRID);
const SAVED = {
  "a byte order mark": `\uFEFF${CLEAN}`,
  CRLF: write(GRID, "\r\n"),
  CR: write(GRID, "\r"),
  "mixed line ends": CLEAN.replace("\n", "\r\n"),
  "no final line end": CLEAN.trimEnd(),
  "blank and separator-only rows": `\n${write(GRID, "\n\n\t\t\t\t\t\n")}`,
  "a header in capitals": CLEAN.replace(HEADER, HEADER.toUpperCase()),
  "another order": write(GRID.map((cells) => cells.toReversed())),
  "extra columns": write(GRID.map((cells, index) => [index ? "x" : "owner", ...cells, ""])),
  "spaces round values": write(eachCell((cell) => ` ${cell}\u00A0`)),
  "every field quoted": write(eachCell((cell) => `"${cell.replaceAll('"', '""')}"`)),
  "a missing last cell": CLEAN.replaceAll("\t\n", "\n"),
  "a capital status": CLEAN.replace("proven", "Proven"),
};
const rowsOf = (text) => parseTable(text, "ledger").rows.map(({ line: _, ...cells }) => Object.values(cells));

t.test("a ledger as people save it reads the same, and an edit keeps every other byte", async (t) => {
  t.same(rowsOf(CLEAN), GRID.slice(1));
  for (const [name, text] of Object.entries(SAVED)) {
    t.same(rowsOf(text), GRID.slice(1), name);
    const table = parseTable(text, "ledger");
    setCells(table, table.rows[1].line, { status: "unproven", ref: "#2" });
    t.equal(formatTable(table), text.replace(/ ?broken\u00A0?/, "unproven"), `${name}: edited`);
    appendRow(table, { id: "d", source: "doc:x", behavior: '"Quoted"', status: "broken", ref: "#4" });
    t.same(
      rowsOf(formatTable(table)).slice(2),
      [GRID[3], ["d", "doc:x", '"Quoted"', "broken", "#4", ""]],
      `${name}: appended`,
    );
  }
});

t.test("through the command: the same verdict, or the file, the line and the cause", async (t) => {
  const product = suiteOf(t, { "one.sh": 'echo "ok - yes [rows: a]"' });
  product.write({ "behaviors.tsv": `\uFEFF${SAVED["every field quoted"].replaceAll("\n", "\r\n")}` });
  t.equal((await product.verify("run")).lines.at(-3), "proven 1 of 3 behaviors; 1 unproven; 1 broken; 0 blocked here");

  const ambiguous = [
    [`Our behaviors\n\n${CLEAN}`, /behaviors.tsv:1: a title or note stands above the header, which is on line 3/],
    [CLEAN.replaceAll("\t", ","), /behaviors.tsv:1: the cells are separated by commas/],
    [Buffer.from(CLEAN, "latin1"), /behaviors.tsv:3: this is not UTF-8/],
    [Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), /behaviors.tsv:1: this is not UTF-8/],
    ["", /behaviors.tsv:1: the ledger is empty/],
    [CLEAN.replace("status", "state"), /behaviors.tsv:1: the header lacks status/],
    [CLEAN.replace("broken", "borken"), /behaviors.tsv:3: unknown status "borken"; did you mean "broken"/],
    [CLEAN.replace("\nb\t", "\na\t"), /behaviors.tsv:3: the id a is already used on line 2/],
    [CLEAN.replace("a note", "a\tnote"), /behaviors.tsv:3: the row has 7 cells/],
    [CLEAN.replace("Café, naïve; plain", '"two\nlines"'), /behaviors.tsv:3: .*may not hold a line break/],
  ] as const;
  for (const [text, cause] of ambiguous) {
    product.write({ "behaviors.tsv": text });
    t.match(await product.verify("verdict"), { status: 2, stdout: /^$/, stderr: cause });
  }
  t.match(await product.verify("doctor"), { status: 1, stdout: /^not ok - .*behaviors.tsv:3/m });
  truncateSync(join(product.dir, "behaviors.tsv"), 51 * 1024 * 1024);
  t.match(await product.verify("check"), { status: 2, stderr: /over the limit of 8 MB/ });
});

t.test("properties", async (t) => {
  const awkward = fc.string({ unit: fc.constantFrom(...'ab"\t\r\n ,#\uFEFFé'), maxLength: 60 });
  const options = { seed: 20, numRuns: 2000 };
  const roundTrip = fc.property(
    fc.constantFrom("", "\uFEFF"),
    awkward,
    (mark, body) => formatTable(parseTable(mark + HEADER + body, "")) === mark + HEADER + body,
  );
  t.equal(fc.check(roundTrip, options).counterexample, null, "any text after the header is written back byte for byte");

  const readsBack = fc.property(awkward, (text) => {
    const table = parseTable(CLEAN, "");
    setCells(table, 3, { evidence: text });
    const [a, b, c] = rowsOf(formatTable(table));
    return b[5] === text.replace(/[\t\r\n]+/g, " ").trim() && String([a, c]) === String([GRID[1], GRID[3]]);
  });
  t.equal(
    fc.check(readsBack, options).counterexample,
    null,
    "any text written to a cell is read back, and spills nowhere",
  );
});
