import { relative } from "node:path";
import type { Standing } from "../../history/standing.ts";
import { currentResults, isCurrent, standingResult } from "../../history/standing.ts";
import { readSoundLedger } from "../../ledger/ledger.ts";
import { unknownName } from "../../model/refusal.ts";
import type { Suite } from "../../model/suite.ts";
import { plural } from "../../model/words.ts";
import { score } from "../../proof/score.ts";
import type { PremiseOf } from "./file.ts";
import { judgeParts, type Observation, type Part } from "./observation.ts";

const BASIS = "a result that the present code already had was taken as it is";

/** The features whose results decide how these rows count. */
export function refsOf({ row: ids }: PremiseOf<"row">, suite: Suite): string[] {
  return readSoundLedger(suite).rows.flatMap(({ id, status, ref }) =>
    ids.includes(id) && status === "proven" ? ref : [],
  );
}

/** A row is held to how it counts, and not to what its cell says. */
export async function probeRows(premise: PremiseOf<"row">, suite: Suite, standing: Standing): Promise<Observation> {
  const ledger = readSoundLedger(suite);
  const features = currentResults(standing);
  const { rows } = await score(suite, ledger, features, { fresh: true });
  const path = relative(suite.checkout, suite.ledgerFile);
  const parts = premise.row.map((id): Part => {
    const row = rows.find((candidate) => candidate.id === id);
    const line = ledger.rows.find((candidate) => candidate.id === id)?.line;
    const at = line ? `${path}:${line}` : path;
    if (!row)
      return {
        at,
        text: unknownName(
          "row",
          id,
          rows.map((known) => known.id),
        ),
      };
    const ref = features.find(({ name }) => name === row.ref);
    const isUntried = !ref || ref.outcome === "skipped" || ref.outcome === "error";
    if (row.status === "proven" && row.counts === "unproven" && !row.stale && isUntried)
      return { at, path, text: `the ledger calls ${id} proven, but ${row.why}` };
    return { at, path, text: `${id} is ${row.counts}: ${row.why}`, holds: row.counts === premise.status };
  });
  return judgeParts(parts, premise.status, [BASIS]);
}

export function probeFeatures(premise: PremiseOf<"feature">, suite: Suite, standing: Standing): Observation {
  const names = suite.features.map(({ name }) => name);
  const parts = premise.feature.map((name): Part => {
    const check = suite.features.find((feature) => feature.name === name);
    if (!check) return { at: suite.featuresDir, text: unknownName("feature", name, names) };
    const path = relative(suite.checkout, check.file);
    const known = standingResult(standing, name);
    if (!known || !isCurrent(known)) return { at: path, path, text: `${name} has no result on the present code` };

    const { outcome, grade, skip, fault, claims } = known.result;
    const at = `${known.run.dir}/${name}`;
    if (skip) return { at: path, path, text: `${name} was skipped: ${skip.reason}` };
    if (grade === "rehearsal") return { at, path, text: `${name} was only rehearsed` };
    if (outcome === "error") return { at, path, text: `${name} met a fault of the environment: ${fault}` };
    const detail = claims.find(({ ok }) => !ok)?.text ?? fault ?? plural(claims.length, "claim");
    return { at, path, text: `${name} ${outcome} (${detail})`, holds: outcome === "passed" };
  });
  return judgeParts(parts, "passed", [BASIS]);
}
