// Whether a feature file is its own check, and what its front matter says.
import { existsSync, realpathSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import type { LostAssertion } from "../../model/lost.ts";
import { isWithin } from "../../model/paths.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import type { CheckPlace, Examples, Header } from "../../model/suite.ts";
import { splitNames } from "../../model/words.ts";
import { parseYaml } from "../../suite/yaml.ts";
import { secondsIn } from "../kinds/kind.ts";
import { type Page, PageFault, readPage } from "./page.ts";

const KEYS = ["examples", "needs", "proves", "timeoutSec", "uses", "reuse", "title", "description"];

/** Undefined for a file that only describes its feature. */
export function readMarkdownHeader(_source: string, place: CheckPlace): Header | undefined {
  const shown = relative(place.configDir, place.file);
  // As one of the suite's own files it is an input, whatever the config ignores.
  const plain: Header = { grade: "drive", needs: [], proves: [], brings: [`features/${basename(place.file)}`] };
  try {
    const page = readPage(place.file, shown);
    const settings = readSettings(page, place);
    const fences = page.parts.filter((part) => part.type === "fence");
    if (fences.length === 0 && !settings.examples?.length) return undefined;
    const marksKnown = fences.some(({ heading }) => /\[known\]/i.test(heading ?? "")) || undefined;
    return { ...plain, ...settings, marksKnown };
  } catch (error) {
    return { ...plain, fault: faultOf(error, shown) };
  }
}

export function faultOf(error: unknown, file: string): LostAssertion {
  if (error instanceof PageFault) return error.lost;
  if (error instanceof Refusal) return { file, problem: error.message, cure: "nothing of it was run" };
  throw error;
}

function readSettings({ frontMatter, shown }: Page, place: CheckPlace): Partial<Header> {
  if (frontMatter === undefined) return {};
  const given = Object(parseYaml(frontMatter, shown)) as Record<string, unknown>;
  const lineOf = (key: string): number => frontMatter.split("\n").findIndex((line) => line.startsWith(key)) + 1 || 1;
  const fault = (key: string, problem: string, cure: string): PageFault =>
    new PageFault({ file: shown, line: lineOf(key), problem, cure });
  const texts = (key: string): string[] => {
    const values = given[key] === undefined ? [] : [given[key]].flat();
    if (values.every((value) => typeof value === "string" || typeof value === "number")) return values.map(String);
    throw fault(key, `${key} is neither a text nor a list of texts`, `write ${key}: [a, b]`);
  };

  const stranger = Object.keys(given).find((key) => !KEYS.includes(key));
  if (stranger !== undefined) throw fault(stranger, unknownName("key", stranger, KEYS), "mend the front matter");
  const timeoutSec = secondsIn(String(given.timeoutSec));
  if ("timeoutSec" in given && !timeoutSec)
    throw fault("timeoutSec", "timeoutSec is no number of seconds", "give one above 0");

  const examples = texts("examples").map((written): Examples => {
    const [, path = "", anchor] = /^([^#]*?) *(?:#(.+))?$/s.exec(written) ?? [];
    const named = resolve(place.checkout, path);
    const file = existsSync(named) ? realpathSync(named) : undefined;
    if (!file || file === place.checkout || !isWithin(place.checkout, file))
      throw fault(
        "examples",
        `the checkout has no page ${path}`,
        "give its path from the checkout, as README.md#usage",
      );
    if (file === realpathSync(place.file)) throw fault("examples", "examples names this very file", "leave it out");
    return { file, shown: relative(place.configDir, file), anchor, line: lineOf("examples") };
  });
  // On one line, as in a shell check, several may be meant or one with a space in it.
  const uses = texts("uses").flatMap((line) => (Array.isArray(given.uses) ? line : [line, ...splitNames(line)]));
  return {
    needs: texts("needs").flatMap(splitNames),
    proves: texts("proves").flatMap(splitNames),
    timeoutSec,
    uses: [...new Set([...uses, ...examples.map(({ file }) => relative(place.checkout, file))])],
    reuse: !("reuse" in given) || /^(yes|true)$/i.test(String(given.reuse)),
    examples,
  };
}
