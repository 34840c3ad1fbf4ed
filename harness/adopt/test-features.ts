import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { splitSource } from "../model/row.ts";
import type { Source } from "../model/verdict.ts";
import { escapePattern, oneLine } from "../model/words.ts";
import { TAKEN_NAMES } from "../suite/features.ts";
import { idFrom } from "../suite/sources/kind.ts";
import type { TestFile } from "./ecosystems/ecosystem.ts";

type Named = Pick<Source, "id" | "source">;

/** The words of a test that starts a program, or hands its parser some arguments. */
const DRIVES_COMMANDS =
  /\b(?:cli|main|argv|subprocess|child_process|execa|CliRunner|SetArgs|Command|cargo_bin|system|qx|Open3)\b/;

export interface TestFeature {
  name: string;
  test: TestFile;
  rows: string[];
}

/** A feature for each test file, so that one failing test breaks only its own rows. */
export function planFeatures(
  tests: readonly TestFile[],
  rows: readonly Named[],
  textOf: (file: string) => string,
): TestFeature[] {
  const names = featureNames(tests.map(({ file }) => file));
  const match = rowMatcher(rows);
  return tests.map((test) => {
    // `test_query.py` may test a function `query`, and never the command. A test of that has to spell it as text.
    const isMeant = ({ source }: Named): boolean => !test.loadsCode || spells(textOf(test.file), source);
    return {
      name: names.get(test.file) ?? "",
      test,
      rows: match(test.file)
        .filter(isMeant)
        .map(({ id }) => id),
    };
  });
}

export function writeFeature(dir: string, { name, test, rows }: TestFeature): void {
  const header = [`# needs: ${test.needs.join(" ")}`, `# proves: ${rows.join(" ")}`.trimEnd()];
  const check = [...header, '. "$VERIFY_LIB"', 'cd "$VERIFY_ROOT" || exit', ...test.lines];
  const page = `# ${name}\n\nThe tests in \`${oneLine(test.file)}\` pass with ${test.runner}.\n`;
  writeFileSync(join(dir, "features", `${name}.md`), page, { flag: "wx" });
  writeFileSync(join(dir, "verification", `${name}.verify.sh`), `${check.join("\n")}\n`, { flag: "wx" });
}

/** Returns a function that gives the rows whose name is a test file's. */
export function rowMatcher(rows: readonly Named[]): (file: string) => Named[] {
  const tools = rows.filter(({ source }) => source.startsWith("bin:")).map(({ source }) => plain(wordOf(source)));
  const prefixes = new Set(["cli", "cmd", "command", ...tools]);
  /** `rbenv-local` is also `local`. */
  const shortened = (name: string): string[] =>
    [...name.matchAll(/-/g)]
      .filter(({ index }) => prefixes.has(name.slice(0, index)))
      .slice(0, 1)
      .map(({ index }) => name.slice(index + 1));

  const [exact, short] = [new Map<string, Named[]>(), new Map<string, Named[]>()];
  const add = (map: Map<string, Named[]>, name: string, row: Named): unknown =>
    map.set(name, [...(map.get(name) ?? []), row]);
  for (const row of rows.filter(({ source }) => /^(?:bin:|sub:|file:|doc:.*#)/.test(source))) {
    const name = plain(wordOf(row.source));
    add(exact, name, row);
    for (const rest of shortened(name)) add(short, rest, row);
  }
  return (file) => {
    const stem = plain(subjectOf(file));
    const found = [stem, ...shortened(stem)].flatMap((name) => [exact.get(name), short.get(name)]).find(Boolean) ?? [];
    // Two tools may each have a subcommand of that name, and the file's name does not say whose it tests.
    const kinds = new Set(found.map(({ source }) => splitSource(source).kind));
    return kinds.size === found.length ? found : [];
  };
}

function wordOf(source: string): string {
  const { kind, target } = splitSource(source);
  const last = target.split(/[/#]/).at(-1) ?? "";
  return kind === "bin" || kind === "file" ? last.replace(/(?<=.)\.\w+$/, "") : last;
}

function plain(name: string): string {
  return name.toLowerCase().replaceAll("_", "-");
}

function stemOf(file: string): string {
  const isPlaceholder = ["src", "main.rs"].includes(basename(file)) && dirname(file) !== ".";
  const name = isPlaceholder ? basename(dirname(file)) : basename(file);
  return name.replace(/(?:\.(?:test|spec))?\.\w+$/, "");
}

/** What a file is named for, without the marks of a test. */
function subjectOf(file: string): string {
  return stemOf(file).replace(/^(?:test[_-]|t?\d+[_-])|[_-](?:test|spec)$/g, "");
}

function spells(text: string, source: string): boolean {
  if (/^(?:bin|sub):/.test(source) && !DRIVES_COMMANDS.test(text)) return false;
  const word = escapePattern(wordOf(source));
  const name = source.startsWith("bin:")
    ? `(?:[\\w./-]*(?:bin|exe|script|\\.)/)?${word}(?:\\.\\w+)?`
    : `(?:[\\w.-]+ )?${word}`;
  return new RegExp(`["'\`]${name}["'\` ]`).test(text);
}

function featureNames(files: readonly string[]): Map<string, string> {
  const taken = new Set(["readme", ...TAKEN_NAMES].map((name) => name.toLowerCase()));
  const isFree = (name: string): boolean => !taken.has(name.toLowerCase());
  // A file whose name needs no mending keeps it.
  const mended = (file: string): number => Number(idFrom(stemOf(file)) !== stemOf(file));
  const names = new Map<string, string>();
  for (const file of [...files].sort((a, b) => mended(a) - mended(b))) {
    const [short, long] = [stemOf(file), `${basename(dirname(file))}-${stemOf(file)}`].map((name) =>
      idFrom(name).slice(0, 100),
    ) as [string, string];
    let name = isFree(short) ? short : long;
    for (let count = 2; !isFree(name); count++) name = `${long}-${count}`;
    taken.add(name.toLowerCase());
    names.set(file, name);
  }
  return names;
}
