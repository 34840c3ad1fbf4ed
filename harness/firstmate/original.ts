// The layout of verify-firstmate, the tool that this one replaces.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withFreeIds } from "../ledger/holes.ts";
import { Refusal } from "../model/refusal.ts";
import type { Row } from "../model/row.ts";
import { hasRecordedEvidence, splitSource } from "../model/row.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { Holes, Source } from "../model/verdict.ts";
import { CHECK_KINDS } from "../run/kinds/table.ts";
import { withDefaults } from "../suite/config.ts";
import { findChecks, pairFeatures } from "../suite/features.ts";
import { pathsIn } from "../suite/load.ts";
import { entryPointSource } from "../suite/sources/bin.ts";
import { readBytes, readText } from "../suite/text.ts";
import { firstmate } from "./profile.ts";

const SKILL = ".agents/skills/verify-firstmate";
const CHECKS = "tests/verification";
/** A script and a trace may have the same name. */
const TRACE_SUFFIX = ".trace";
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
  const { features, described, faults } = pairFeatures(
    folders,
    findChecks(folders, CHECK_KINDS, checkout).map(translateCheck),
  );
  const missing = [`${CHECKS}/lib.sh`, `${CHECKS}/coverage.tsv`, "README.md"].filter(
    (path) => !existsSync(join(root, path)),
  );
  const env = { pass: SETTINGS, set: { VERIFY_ARTIFACT_DIR: "${VERIFY_KEEP}" } };
  const profile = { ...firstmate, defaults: { ...firstmate.defaults, env } };
  const listed = listedEntryPoints(join(root, CHECKS, "coverage.tsv")).map(entryPointSource);
  return {
    checkout,
    ...pathsIn(dir),
    config: withDefaults({}, profile.defaults),
    profile,
    ...folders,
    features,
    described,
    faults: [...missing.map((path) => `${path} is missing`), ...faults],
    checkKinds: CHECK_KINDS,
    keepsReceipts: false,
    translation: { row: translateRow, holes: (rows, found) => splitHoles(listed, rows, found) },
  };
}

function translateCheck(check: Feature): Feature {
  if (check.kind === "trace") return { ...check, name: check.name + TRACE_SUFFIX, ref: check.name };
  if (check.kind !== "shell") return check;
  const script = { ...check, keepFolder: check.name };
  // A script is a session when it sources the session library. A comment that names it is not enough.
  const sourcesLibrary = /^[^#\n]*(?:^|[\s;&|])(?:\.|source)\s[^#\n]*session-lib\.sh/m;
  const isSession = sourcesLibrary.test(readBytes(check.file).toString());
  return isSession ? { ...script, grade: "session", timeoutSec: SESSION_TIMEOUT_SEC } : script;
}

function listedEntryPoints(coverage: string): string[] {
  const lines = existsSync(coverage) ? readText(coverage).split(/\r?\n/) : [];
  return lines
    .map((line) => line.split("\t"))
    .flatMap(([script = "", kind]) => (kind?.trim() === "entry" ? script : []));
}

/** Its claims name no rows, so a script's pass is enough; and recorded evidence comes only from a trace. */
function translateRow(row: Row): Row {
  const trace = row.ref + TRACE_SUFFIX;
  const meaning = hasRecordedEvidence(row)
    ? { features: [trace], isVouchedFor: true }
    : { features: [row.ref, trace], provenByPassOf: row.ref };
  return { ...row, meaning };
}

/** It is held to its own list of entry points, its features and its bullets. */
function splitHoles(
  listed: readonly Source[],
  rows: readonly Row[],
  found: Holes,
): { counted: Holes; uncounted: Holes } {
  const named = new Set(rows.map(({ source }) => source));
  const isHeld = ({ source }: Source): boolean => ["feature", "readme"].includes(splitSource(source).kind);
  const isOther = (one: Source): boolean => !isHeld(one) && !listed.some(({ source }) => source === one.source);
  const goneAmong = (some: readonly Row[]): Holes["gone"] =>
    new Map([...found.gone].filter(([gone]) => some.some(({ id }) => id === gone)));
  const unnamed = listed.filter(({ source }) => !named.has(source));
  return {
    counted: {
      withoutRow: withFreeIds([...unnamed, ...found.withoutRow.filter(isHeld)], rows),
      gone: goneAmong(rows.filter(isHeld)),
    },
    uncounted: { withoutRow: found.withoutRow.filter(isOther), gone: goneAmong(rows.filter(isOther)) },
  };
}
