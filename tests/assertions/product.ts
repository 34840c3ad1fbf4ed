// A product whose row `add` is proven by whichever check is judged, and a way to run many checks on it at once.
import { row, suiteOf } from "../support/verify.ts";

export const BASH = "#!/usr/bin/env bash\n";
const ADD = `${BASH}[ -n "\${1-}" ] || { echo "needs some text" >&2; exit 2; }\necho "$1" >>log\necho added\n`;

/** Runs a check for each case, and returns each case with its result. */
export async function runCases(t, ending, sources, { files = {}, env = {} } = {}) {
  const checks = Object.fromEntries(sources.map((source, at) => [`c${at}.${ending}`, source]));
  const product = suiteOf(t, checks, {
    rows: [row("add", "unproven", "#1", "bin:add"), row("list")],
    files: { "bin/add": ADD, ...files },
  });
  const run = await product.verifyWith({ env }, "run", "--timeout", "60");
  if (!run.evidence) throw new Error(run.stderr);
  const { features, verdict } = run.result();
  const results = sources.map((_, at) => ({
    ...features.find(({ name }) => name === `c${at}`),
    counts: verdict.rows.find(({ id }) => id === `feature-c${at}`).counts,
  }));
  return { product, run, results };
}

export const said = ({ fault, claims }) =>
  fault ??
  claims
    .filter(({ ok }) => !ok)
    .map(({ detail }) => detail)
    .join("\n");
