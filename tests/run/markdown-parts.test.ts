import fc from "fast-check";
import t from "tap";
import { shortDiff } from "../../harness/assertions/diff.ts";
import { maskPaths } from "../../harness/assertions/stored-text.ts";
import { stepsOf } from "../../harness/run/markdown/blocks.ts";
import { linesOf, mend, outputMatches } from "../../harness/run/markdown/match.ts";
import { fencesOf, parsePage } from "../../harness/run/markdown/page.ts";
import { rewriteBlock } from "../../harness/run/markdown/rewrite.ts";

const blocksIn = (source) => {
  const page = parsePage(source, "a.md", "a.md");
  return fencesOf(page).map((fence) => ({ page, fence, text: "", rows: [], steps: stepsOf(page, fence) }));
};
const read = (source) =>
  blocksIn(source).flatMap(({ steps }) => steps.map(({ command, output, status }) => [command, output, status]));
const fenced = (body) => `\`\`\`console\n${body}\n\`\`\`\n`;
const within = (first, margin, text) => first + text.trimEnd().replaceAll("\n", `\n${margin}`);

const CLEAN = fenced("$ a \\\n> b\none\n\n\ttwo\n[3]\n\n$ cat <<'E'\n$ x\nE\n$ cat <<E\n> y\n> E\ny");
const FORMS = {
  clean: CLEAN,
  CRLF: CLEAN.replaceAll("\n", "\r\n"),
  CR: CLEAN.replaceAll("\n", "\r"),
  BOM: `\uFEFF${CLEAN}`,
  tildes: CLEAN.replaceAll("```", "~~~"),
  "trailing spaces": CLEAN.replaceAll("\n", "  \n"),
  list: within("1. Try:\n\n   ", "   ", CLEAN),
  "start of an item": within("- ", "  ", CLEAN),
  quote: within("> ", "> ", CLEAN),
  "list in a quote": within("> - ", ">   ", CLEAN),
  "after quoted blocks": `<!--\n${fenced("$ no")}-->\n\n\`\`\`\`md\n${fenced("$ no")}\`\`\`\`\n\n${CLEAN}`,
};

t.test("every way to save a block reads the same, before and after an update", async (t) => {
  const steps = [
    ["a \\\nb", ["one", "", "\ttwo"], 3],
    ["cat <<'E'\n$ x\nE", [], 0],
    ["cat <<E\ny\nE", ["y"], 0],
  ];
  const awkward = ["> first", "```", "~~~~", "$ ls", "", "\\$ x", "[7]"];
  for (const [name, source] of Object.entries(FORMS)) {
    t.same(read(source), steps, name);
    const [block] = blocksIn(source);
    const rewritten = (outputs) => {
      const { from, to, text } = rewriteBlock(block, new Map(outputs));
      return source.slice(0, from) + text + source.slice(to);
    };
    t.equal(rewritten([[block.steps[0], { output: [0, 1, 2], status: 3 }]]), source, `${name}: no byte moves`);
    const updated = rewritten([[block.steps[0], { output: awkward, status: 0 }]]);
    t.same(read(updated), [[steps[0][0], awkward, 0], ...steps.slice(1)], `${name}: awkward output`);
  }
});

t.test("a block that cannot be run is refused with its line", async (t) => {
  for (const [source, message] of [
    [`# A\n\n${fenced("ls")}`, /a.md:3: this console block has no command/],
    [fenced("$ # nothing\n$"), /a.md:1: this console block has no command/],
    [fenced("ls\n$ ls"), /a.md:2: this line comes before any command/],
    ["```console\n$ ls\n\nprose\n", /a.md:1: this console block is never closed/],
    [`\`\`\`console\n$ ls\n\nprose\n\n${fenced("$ ls")}`, /a.md:1: this console block is never closed/],
    [fenced("$ cat <<E\n$ ls"), /a.md:2: this here-document is never closed/],
  ])
    t.throws(() => read(source), message);
});

t.test("... stands for any text or any lines", async (t) => {
  const lines = (text) => (text === "" ? [] : text.split("|"));
  for (const [expected, found, matches] of [
    ["...", "", true],
    ["", "a", false],
    ["a...c", "abc", true],
    ["a...c", "a|c", false],
    ["ab...bc", "abc", false],
    ["a|...|c", "a|c", true],
    ["a|...|a", "a", false],
    ["...|b|c|...", "b|x|b|c", true],
    ["a.*", "ab", false],
    [`${"a...".repeat(200)}b`, "a".repeat(100_000), false],
    [`${"...|a|".repeat(200)}b`, "a|".repeat(100_000), false],
  ])
    t.equal(outputMatches(lines(expected), lines(found)), matches, expected.slice(0, 20));
  for (const [expected, found, mended] of [
    ["took ... s|old", "took 3 s|new", "took ... s|new"],
    ["total 3|...|end", "total 4|a|b|end", "total 4|...|end"],
    ["...|gone|...", "a|b", "a|b"],
  ])
    t.same(linesOf(mend(lines(expected), lines(found)), lines(expected)), lines(mended));
  const some = (...words) => fc.array(fc.constantFrom(...words), { maxLength: 8 });
  fc.assert(
    fc.property(some("a", "b", "...", "a...", ""), some("a", "b", "ab", "", "..."), (expected, found) =>
      outputMatches(linesOf(mend(expected, found), expected), found),
    ),
  );
});

t.test("a diff is short, and only whole paths are masked", async (t) => {
  const text = Array.from({ length: 5000 }, (_, at) => `line ${at}`).join("\n");
  t.match(shortDiff(text, text.replace("line 70\n", "line 70 \n")), /\n-line 70\n\+"line 70 "\n line 71\n line 72$/);
  t.ok(shortDiff(text, text.toUpperCase()).split("\n").length < 33);
  t.equal(maskPaths("\u001b[1m/app -I/app", { "/app": "A" }), "\u001b[1mA -IA");
  t.equal(maskPaths("/app/x /usr/app /apple /app/h.", { "/app": "A", "/app/h": "H" }), "A/x /usr/app /apple H.");
});
