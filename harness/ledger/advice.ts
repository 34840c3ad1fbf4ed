import type { Suite } from "../model/suite.ts";
import type { RowVerdict, Verdict } from "../model/verdict.ts";
import type { Ledger } from "./ledger.ts";
import { neededGrade } from "./verdict.ts";

/** For each row, the features whose header lists it. */
export function featuresListing({ features }: Suite): Map<string, string[]> {
  const listers = new Map<string, string[]>();
  for (const { name, proves } of features) for (const id of proves) listers.set(id, [...(listers.get(id) ?? []), name]);
  return listers;
}

/** Returns a function that says what would prove a row, unless it is proven and fresh. */
export function adviceFor(suite: Suite, ledger: Ledger, verdict: Verdict): (row: RowVerdict) => string | undefined {
  const grades = new Map(suite.features.map(({ name, grade }) => [name, grade]));
  const listers = featuresListing(suite);
  const recordable = new Set(verdict.recordable);
  const runOf = (name: string): string =>
    grades.get(name) === "session" ? `\`VERIFY_REAL_SESSION=1 verify run ${name}\`` : `\`verify run ${name}\``;

  return (row) => {
    if (row.counts === "proven" && !row.stale) return undefined;
    if (row.cause === "no row") return "add its row with `verify check --fix --ref REF`";
    if (row.cause === "source unread") return "mend what `verify check` names";
    if (ledger.holes.gone.has(row.id)) return "drive a checkout that has its source, or remove the row";
    if (recordable.has(row.id)) return "`verify record`";
    const needsSession = neededGrade(suite.config.proof, row) === "session";
    const namers = [...new Set(row.claims.map(({ feature }) => feature))];
    if (row.counts === "broken") {
      const failing = row.status === "proven" && namers.length === 0 ? [row.ref] : namers;
      return failing.length > 0
        ? `mend it, then \`verify run ${failing.join(" ")}\``
        : `mend it (${row.ref}), and have a claim name ${row.id}`;
    }
    if (row.status === "proven") {
      const isUnnamed = row.cause === "not named";
      const record = grades.get(row.ref) === "session" ? ", then `verify record`" : "";
      return `${isUnnamed ? `have a claim of ${row.ref} name ${row.id}, then ` : ""}${runOf(row.ref)}${record}`;
    }
    if (row.status === "blocked-here") return `supply what ${row.ref} asks for`;
    const own = row.source.startsWith("feature:") ? [row.source.slice("feature:".length)] : [];
    const able = [...namers, ...own, ...(listers.get(row.id) ?? [])].find(
      (name) => grades.has(name) && (!needsSession || grades.get(name) === "session"),
    );
    if (able) return `${runOf(able)}, then \`verify record\``;
    return needsSession
      ? `list ${row.id} in a trace's "proves", run it with VERIFY_REAL_SESSION=1, then \`verify record\``
      : `have a claim name it with [rows: ${row.id}], run its check, then \`verify record\``;
  };
}
