import { row, suiteOf } from "../support/verify.ts";

export const BASH = "#!/usr/bin/env bash\n";
export const HERE = '"$(dirname "$0")"';

/** A product whose entry points each have a row of their own name. */
export function productOf(t, checks, files, config = {}) {
  const names = Object.keys(files).flatMap((path) => /^bin\/(.*)/.exec(path)?.[1] ?? []);
  const rows = [...names, ...Object.keys((config as any).commands ?? {})].map((name) =>
    row(name, "unproven", "#1", `bin:${name}`),
  );
  return suiteOf(t, checks, { rows, files, config });
}

/** What a feature's last claim says of a row's script: "ran", "did not run", or why it was not observed. */
export function stateIn({ claims }, id) {
  const { unearned = [], unobserved = [] } = claims.at(-1);
  return unearned.includes(id) ? "did not run" : (unobserved.find(({ row }) => row === id)?.cause ?? "ran");
}
