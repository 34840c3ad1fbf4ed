import { accessSync, closeSync, constants, existsSync, openSync, readdirSync, statfsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { runsFolder } from "../evidence/folder.ts";
import type { Finding } from "../model/finding.ts";
import { codeOf, messageOf } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { plural, someOf } from "../model/words.ts";
import { isPassedOn } from "../sandbox/environment.ts";
import { findProgram, standInFolders, standInNames, suiteHasProgram, unmetNeed } from "../sandbox/needs.ts";
import { readBytes } from "../suite/text.ts";

const LEAST_FREE_BYTES = 16 * 1024 * 1024;
/** Variables that would steer git, tmux or bash toward the caller's own things. */
const STEERING = /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|CONFIG\w*)|TMUX\w*|BASH_ENV|XDG_\w+_HOME)$/;

export function toolFindings(suite: Suite): Finding[] {
  if (process.platform === "win32")
    return [{ level: "not ok", text: "checks need process groups and named pipes; on Windows, run verify in WSL" }];
  const findings: Finding[] = findProgram("bash")
    ? []
    : [{ level: "not ok", text: "bash is missing, and no check runs without it" }];
  const hasProgram = suiteHasProgram(suite);
  const needers = new Map<string, string[]>();
  for (const { name, needs } of suite.features) {
    for (const need of needs)
      needers
        .set(need, needers.get(need) ?? [])
        .get(need)
        ?.push(name);
  }
  for (const [need, names] of needers) {
    if (unmetNeed([need], suite.checkout, hasProgram))
      findings.push({ level: "warn", text: `${need} is missing, so these will skip: ${someOf(names, 20)}` });
  }
  const tools = [...needers.keys()].filter((need) => !need.includes("/")).sort();
  return findings.length > 0
    ? findings
    : [{ level: "ok", text: `every tool is here: ${[...new Set(["bash", ...tools])].join(", ")}` }];
}

/** A stand-in that PATH cannot find lets the real program run, and that one may reach the world. */
export function standInFindings(suite: Suite): Finding[] {
  const folders = standInFolders(suite);
  const usable = new Set(standInNames(suite));
  const scripts = folders.flatMap((dir) =>
    readdirSync(dir).flatMap((name) => (usable.has(name) ? [] : join(dir, name))),
  );
  const isScript = (file: string): boolean =>
    !existsSync(`${file}/`) && readBytes(file).toString("latin1", 0, 2) === "#!";
  return [
    ...scripts.filter(isScript).map((file) => `the stand-in ${file} is not executable; chmod +x it`),
    ...[...folders, tmpdir()]
      .filter((dir) => dir.includes(delimiter))
      .map((dir) => `${dir} has a "${delimiter}" in its path, so its stand-ins cannot go on PATH`),
  ].map((text) => ({ level: "not ok", text }));
}

export function folderFindings(suite: Suite): Finding[] {
  let evidence = runsFolder(suite.checkout);
  while (!existsSync(evidence)) evidence = dirname(evidence);
  const [temp, kept] = [whyUnusable(tmpdir()) ?? whyNoPrograms(tmpdir()), whyUnusable(evidence)];
  const findings: Finding[] = [
    temp
      ? { level: "not ok", text: `the temp folder ${tmpdir()} cannot hold a home (${temp}); set TMPDIR` }
      : { level: "ok", text: `the temp folder ${tmpdir()} can hold a home` },
  ];
  if (kept)
    findings.push({
      level: "not ok",
      text: `evidence cannot be kept in ${evidence} (${kept}); set VERIFY_EVIDENCE_ROOT`,
    });
  return findings;
}

/** Names only: a value may be a secret. */
export function variableFindings({ config, profile }: Suite): Finding[] {
  const withheld = Object.keys(process.env)
    .filter((name) => !isPassedOn(name, config))
    .sort();
  const products = withheld.filter(
    (name) => name === config.home.env || (profile.variables && name.search(profile.variables) >= 0),
  );
  const others = withheld.filter((name) => !products.includes(name));
  const named = [...new Set([...others.filter((name) => STEERING.test(name)), ...others])];
  const unset = config.env.pass.filter(
    (name) => process.env[name] === undefined && !profile.defaults?.env?.pass?.includes(name),
  );
  const findings: Finding[] = [
    {
      level: "ok",
      text: `not passed on to checks: ${plural(named.length, "inherited variable")} (${someOf(named, 12)})`,
    },
  ];
  if (products.length > 0)
    findings.push({ level: "warn", text: `inherited, and not passed on to checks: ${products.join(", ")}` });
  if (unset.length > 0) findings.push({ level: "warn", text: `env.pass names what is not set: ${unset.join(", ")}` });
  return findings;
}

/** Linux's flag for a file without a name, which leaves no trace in its folder. */
const O_TMPFILE = 0o20000000 | constants.O_DIRECTORY;

/** PATH passes over a stand-in on a disk that is mounted noexec, and finds the real program. Only a file can tell. */
function whyNoPrograms(dir: string): string | undefined {
  let probe: number | undefined;
  try {
    probe = openSync(dir, O_TMPFILE | constants.O_WRONLY, 0o700);
    accessSync(`/proc/self/fd/${probe}`, constants.X_OK);
  } catch (error) {
    if (probe !== undefined && codeOf(error) === "EACCES")
      return "it is mounted noexec, so the real programs would run in place of stand-ins";
    // Where the system cannot tell us this way, each stand-in is tried when it is made.
  } finally {
    if (probe !== undefined) closeSync(probe);
  }
  return undefined;
}

function whyUnusable(dir: string): string | undefined {
  try {
    if (!statSync(dir).isDirectory()) return "it is not a folder";
    accessSync(dir, constants.W_OK | constants.X_OK);
    const { bavail, bsize, blocks } = statfsSync(dir);
    return blocks > 0 && bavail * bsize < LEAST_FREE_BYTES ? "the disk is full" : undefined;
  } catch (error) {
    return { ENOENT: "it does not exist", EACCES: "it is not writable" }[codeOf(error) ?? ""] ?? messageOf(error);
  }
}
