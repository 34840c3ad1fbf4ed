import { existsSync, readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { withinDeadline } from "../model/deadline.ts";
import { writesMark } from "../model/known.ts";
import { LIMITS } from "../model/limits.ts";
import { Refusal, unknownName } from "../model/refusal.ts";
import { NAME } from "../model/row.ts";
import type { CheckKind, CheckPlace, Feature, Header, Suite } from "../model/suite.ts";
import { readBytes } from "./text.ts";

type Folders = Pick<Suite, "configDir" | "featuresDir" | "checksDir" | "tracesDir">;

/** A feature's evidence folder stands beside these files. */
export const TAKEN_NAMES: readonly string[] = [
  "build.log",
  "files.json",
  "doctor.txt",
  "code.txt",
  "run.log",
  "result.json",
  "report.html",
  "SHA256SUMS",
];

/** Every check in the suite's folders, under the name of its file. */
export function findChecks(folders: Folders, kinds: readonly CheckKind[], checkout: string): Feature[] {
  const { configDir, featuresDir } = folders;
  const read = (kind: CheckKind, name: string): Feature[] => {
    const file = join(folders[kind.folder], name + kind.ending);
    const source = new TextDecoder().decode(readBytes(file, LIMITS.shellBytes));
    const header = headerOf({ file, checkout, configDir }, source, kind);
    return header ? [{ name, kind: kind.name, file, ...header, ...(writesMark(source) && { marksKnown: true }) }] : [];
  };
  const checks = kinds
    .filter(({ folder }) => folder !== "featuresDir")
    .flatMap((kind) => namesIn(folders[kind.folder], kind.ending).flatMap((name) => read(kind, name)));
  const taken = new Set(checks.map(({ name }) => name));
  const alone = describedIn(featuresDir).filter((name) => !taken.has(name));
  const own = kinds
    .filter(({ folder }) => folder === "featuresDir")
    .flatMap((kind) => alone.flatMap((name) => read(kind, name)));
  return [...checks, ...own];
}

function headerOf(place: CheckPlace, source: string, { readHeader, folder }: CheckKind): Header | undefined {
  // Setting a deadline takes longer than reading a short check can. The Markdown parser has its own.
  if (source.length <= LIMITS.lineCharacters * 2 || folder === "featuresDir") return readHeader(source, place);
  const header = withinDeadline(LIMITS.parseSec, () => readHeader(source, place));
  if (header) return header;
  throw new Refusal(`cannot read ${place.file}: its header takes over the limit of ${LIMITS.parseSec} s to parse`);
}

function describedIn(featuresDir: string): string[] {
  return namesIn(featuresDir, ".md").filter((name) => name.toLowerCase() !== "readme");
}

/** Pairs the checks with the feature files. One that goes by another ref needs no file of its own. */
export function pairFeatures(
  folders: Folders,
  checks: readonly Feature[],
): Pick<Suite, "features" | "described" | "faults"> {
  const shown = (file: string): string => relative(folders.configDir, file);
  const described = new Set(describedIn(folders.featuresDir));
  const byName = new Map<string, Feature>();
  const faults: string[] = [];
  for (const check of checks) {
    const { name, file } = check;
    const twin = byName.get(name);
    if (!NAME.test(name) || TAKEN_NAMES.includes(name)) {
      faults.push(
        `${shown(file)}: "${name}" cannot name a feature; use letters, digits, dots and hyphens, and no name of an evidence file`,
      );
    } else if (twin) {
      faults.push(`the feature ${name} has two checks, ${shown(twin.file)} and ${shown(file)}; keep one`);
    } else if (!described.has(name) && check.ref === undefined) {
      faults.push(`${shown(file)} has no feature file; write ${shown(join(folders.featuresDir, `${name}.md`))}`);
    }
    if (!twin) byName.set(name, check);
  }
  for (const name of described) {
    if (byName.has(name)) continue;
    const check = shown(join(folders.checksDir, `${name}.verify.sh`));
    faults.push(
      `${shown(join(folders.featuresDir, `${name}.md`))} has no check; write ${check} or .verify.ts, or a trace, or give it a console block`,
    );
  }
  return {
    features: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)),
    described: [...described],
    faults,
  };
}

/** The named features in the order given, or all of them. A name may be typed as its file. */
export function selectFeatures(suite: Suite, names: readonly string[]): Feature[] {
  if (names.length === 0) return suite.features;
  const byName = new Map(suite.features.map((feature) => [feature.name, feature]));
  const endings = [...suite.checkKinds.map(({ ending }) => ending), ".md"];
  const selected = names.map((name) => {
    const ending = endings.find((one) => name.endsWith(one));
    const feature = byName.get(name) ?? byName.get(basename(name, ending));
    if (!feature && suite.described.includes(name))
      throw new Refusal(`the feature ${name} has no check; write one, or give its feature file a console block`);
    if (!feature) throw new Refusal(unknownName("feature", name, byName.keys()));
    return feature;
  });
  return [...new Set(selected)];
}

// Editors and file managers leave hidden twins, such as `.#add.md` and `._add.md`.
function namesIn(dir: string, ending: string): string[] {
  const files = existsSync(dir) ? readdirSync(dir).sort() : [];
  return files
    .filter((file) => file.endsWith(ending) && !file.startsWith("."))
    .map((file) => file.slice(0, -ending.length));
}
