// The layout of verify-firstmate, the tool that this one replaces.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../model/refusal.ts";
import type { FeatureResult, Outcome } from "../model/result.ts";
import type { Feature, Suite } from "../model/suite.ts";
import { parseLine } from "../run/claim-lines.ts";
import { withDefaults } from "../suite/config.ts";
import { findFeatures } from "../suite/features.ts";
import { pathsIn } from "../suite/load.ts";
import { readBytes, readText } from "../suite/text.ts";
import { firstmate } from "./profile.ts";

const SKILL = ".agents/skills/verify-firstmate";
const CHECKS = "tests/verification";
const SETTINGS = [
  "VERIFY_REAL_SESSION",
  "VERIFY_SESSION_MODEL",
  "VERIFY_SESSION_WAIT",
  "VERIFY_TOOLS_DIR",
  "VERIFY_PANE_PATH_EXTRA",
];
/** Its session scripts keep their own budgets, which add up to 85 minutes. */
const SESSION_TIMEOUT_SEC = 2 * 3600;

export function hasOriginalLayout(dir: string): boolean {
  return existsSync(join(dir, SKILL, "behaviors.tsv"));
}

export function loadOriginalSuite(root: string, checkout: string): Suite {
  // Its scripts find the code beside themselves, whatever they are told.
  if (checkout !== root)
    throw new Refusal(`the suite in ${root} has the original's layout, and can drive only that checkout`);
  const dir = join(root, SKILL);
  const folders = {
    configDir: root,
    featuresDir: join(dir, "features"),
    checksDir: join(root, CHECKS),
    tracesDir: join(root, "tools/fm-drive/traces"),
  };
  const { features, described, faults } = findFeatures(folders, ".trace");
  const missing = [`${CHECKS}/lib.sh`, `${CHECKS}/coverage.tsv`, "README.md"].filter(
    (path) => !existsSync(join(root, path)),
  );
  const profile = { ...firstmate, defaults: { ...firstmate.defaults, env: { pass: SETTINGS } } };
  return {
    checkout,
    ...pathsIn(dir),
    config: withDefaults({}, profile.defaults),
    profile,
    ...folders,
    features: features.map(withGrade),
    described,
    faults: [...missing.map((path) => `${path} is missing`), ...faults],
    legacy: { entryPoints: listedEntryPoints(join(root, CHECKS, "coverage.tsv")), keepVariable: "VERIFY_ARTIFACT_DIR" },
  };
}

/** A script is a session when it sources the session library. A comment that names it is not enough. */
function withGrade(feature: Feature): Feature {
  const sourcesLibrary = /^[^#\n]*(?:^|[\s;&|])(?:\.|source)\s[^#\n]*session-lib\.sh/m;
  const isSession = feature.kind === "shell" && sourcesLibrary.test(readBytes(feature.file).toString());
  return isSession ? { ...feature, grade: "session", timeoutSec: SESSION_TIMEOUT_SEC } : feature;
}

function listedEntryPoints(coverage: string): string[] {
  const lines = existsSync(coverage) ? readText(coverage).split(/\r?\n/) : [];
  return lines
    .map((line) => line.split("\t"))
    .flatMap(([script = "", kind]) => (kind?.trim() === "entry" ? script : []));
}

/**
 * Reads a `run.log` that the original wrote. Scripts print into that log too, so a result counts
 * only inside its own section, and no later line takes back a failure.
 */
export function readOriginalLog(file: string, suite: Suite): FeatureResult[] {
  const results = new Map<string, FeatureResult>();
  const grades = new Map(suite.features.map(({ name, grade }) => [name, grade]));
  let section: { name: string; claims: FeatureResult["claims"] } | undefined;
  for (const line of new TextDecoder().decode(readBytes(file)).split(/\r?\n/)) {
    const [, heading] = /^=== (\S+)/.exec(line) ?? [];
    const claim = parseLine(line);
    const [, name = "", word] = /^\s*result:\s+(\S+)\s+(\S+)/.exec(line) ?? [];
    if (heading) section = { name: heading, claims: [] };
    if (claim?.type === "claim") section?.claims.push({ ok: claim.ok, text: claim.text, rows: [] });
    const grade = grades.get(name);
    if (!grade || (section && section.name !== name) || results.get(name)?.outcome === "failed") continue;
    const claims = section?.claims ?? [];
    const hasFailed =
      word === "failed" || claims.some(({ ok }) => !ok) || (word === "passed" && section?.claims.length === 0);
    const outcome: Outcome = hasFailed ? "failed" : word === "passed" ? "passed" : "skipped";
    const skip = outcome === "skipped" ? ({ cause: "check", reason: "the log says so" } as const) : undefined;
    results.set(name, {
      name,
      outcome,
      skip,
      grade,
      claims,
      check: "",
      ms: 0,
      warnings: [],
      commands: [],
      output: "",
      kept: [],
      standIns: [],
    });
  }
  return [...results.values()];
}
