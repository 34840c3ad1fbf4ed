import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { HEADER, ROOT, row, workspace } from "../support/verify.ts";

export const REAL = { env: { VERIFY_REAL_SESSION: "1" } };

export const step = (say, until, more = {}) => ({ say, until, budgetSec: 60, ...more });

export const fakeAgent = (...args) => ({ command: [process.execPath, "./agent.cjs", ...args], ready: "^fake> $" });

/**
 * A product whose agent is the fake one. A trace is its list of steps, an object with `steps`, or the text of its file;
 * a name that ends in .ts is a TypeScript check. The rows `a` and `b` are there to be proved.
 */
export function productWith(t, checks, { config = {}, files = {}, rows = [row("a"), row("b")] }: any = {}) {
  const all = {
    "verify.config.json": { home: { dirs: ["data"] }, agent: fakeAgent(), proof: "session", ...config },
    "behaviors.tsv": HEADER + rows.join(""),
    "agent.cjs": readFileSync(join(ROOT, "tests/session/fake-agent.cjs")),
  };
  for (const [file, check] of Object.entries<any>(checks)) {
    const name = file.replace(/\.ts$/, "");
    const trace = Array.isArray(check) ? { steps: check } : check;
    if (name !== file) all[`verification/${name}.verify.ts`] = `import { feature } from "verify-ledger";\n${check}\n`;
    else all[`traces/${name}.json`] = typeof check === "string" ? check : { feature: name, ...trace };
    all[`features/${name}.md`] = `# ${name}\n`;
    all["behaviors.tsv"] += row(`feature-${name}`, "unproven", "#1", `feature:${name}`);
  }
  return workspace(t, { ...all, ...files });
}

/** A file of the home as the session left it, or undefined. */
export function archived(run, feature, path) {
  const archive = join(run.evidence, feature, "home-records.tar");
  const names = execFileSync("tar", ["-tf", archive], { encoding: "utf8" }).split("\n");
  return names.includes(path) ? execFileSync("tar", ["-xOf", archive, path], { encoding: "utf8" }) : undefined;
}

/** What the fake agent logged, a value a line. */
export function logged(run, feature, name) {
  return (archived(run, feature, `data/${name}`)?.trimEnd().split("\n") ?? []).map((line) => JSON.parse(line));
}

export const lastStep = (run, feature) => run.feature(feature).session.steps.at(-1);

export function lastScreen(run, feature) {
  const screens = run.feature(feature).kept.filter((name) => name.startsWith("panes/primary"));
  return run.kept(`${feature}/${screens.at(-1)}`);
}
