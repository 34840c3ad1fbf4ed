import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { Refusal, unknownName } from "../model/refusal.ts";
import { NAME } from "../model/row.ts";
import type { CheckKind, Feature, Suite } from "../model/suite.ts";
import { readHeader } from "./header.ts";
import { readBytes } from "./text.ts";

type Folders = Pick<Suite, "configDir" | "featuresDir" | "checksDir" | "tracesDir">;

/** A feature's evidence folder stands beside these files. */
const TAKEN_NAMES = [
  "build.log",
  "files.json",
  "doctor.txt",
  "code.txt",
  "run.log",
  "result.json",
  "report.html",
  "SHA256SUMS",
];

/** With `traceSuffix`, a trace is listed under its name plus that suffix, and needs no feature file. */
export function findFeatures(folders: Folders, traceSuffix = ""): Pick<Suite, "features" | "described" | "faults"> {
  const shown = (file: string): string => relative(folders.configDir, file);
  const checksOf = (kind: CheckKind, dir: string, ending: string, suffix = ""): Feature[] =>
    namesIn(dir, ending).map((name) => {
      const file = join(dir, name + ending);
      return { name: name + suffix, kind, file, ...readHeader(kind, new TextDecoder().decode(readBytes(file))) };
    });
  const checks = [
    ...checksOf("shell", folders.checksDir, ".verify.sh"),
    ...checksOf("typescript", folders.checksDir, ".verify.ts"),
    ...checksOf("trace", folders.tracesDir, ".json", traceSuffix),
  ];
  const described = new Set(namesIn(folders.featuresDir, ".md").filter((name) => name.toLowerCase() !== "readme"));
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
    } else if (!described.has(name) && !(check.kind === "trace" && traceSuffix)) {
      faults.push(`${shown(file)} has no feature file; write ${shown(join(folders.featuresDir, `${name}.md`))}`);
    }
    if (!twin) byName.set(name, check);
  }
  for (const name of described) {
    if (byName.has(name)) continue;
    const check = shown(join(folders.checksDir, `${name}.verify.sh`));
    faults.push(
      `${shown(join(folders.featuresDir, `${name}.md`))} has no check; write ${check} or .verify.ts, or a trace`,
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
  const selected = names.map((name) => {
    const feature = byName.get(name) ?? byName.get(name.replace(/^.*\/|\.(verify\.(sh|ts)|json|md)$/g, ""));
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
