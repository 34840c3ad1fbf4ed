// `init --ci github`: a workflow for the suite, and a way for that workflow to get verify.
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { create } from "tar";
import { globSync } from "tinyglobby";
import { repositoryAbove } from "../git/repository.ts";
import { LIMITS } from "../model/limits.ts";
import { PACKAGE_ROOT, packageVersion } from "../model/package.ts";
import { isWithin } from "../model/paths.ts";
import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { someOf } from "../model/words.ts";
import { standInNames } from "../sandbox/needs.ts";
import { readJson } from "../suite/json.ts";
import { githubWorkflow } from "./github-workflow.ts";

const PACKAGE = "verify-ledger";
/** Programs that the runner's image or an earlier step has. */
const AT_HAND = new Set("bash sh git node npm npx curl jq perl python3 ps make tar awk sed grep".split(" "));
/** Ubuntu's package for each program that checks often need. No other name is tried. */
const PACKAGE_OF = new Map([
  ..."tmux bats zsh fish dash expect shellcheck sqlite3 lsof rsync ruby gawk bc"
    .split(" ")
    .map((name) => [name, name] as const),
  ["bwrap", "bubblewrap"],
  ["rg", "ripgrep"],
  ["pytest", "python3-pytest"],
]);

interface Place {
  top: string;
  /** The checkout, from `top`. */
  folder: string;
  name: string;
  file: string;
}

/** Where the workflow goes. It refuses a place that is taken, so call it before anything is written. */
export function placeOfWorkflow(checkout: string): Place {
  const top = repositoryAbove(checkout)?.top ?? checkout;
  const folder = relative(top, checkout);
  if (/\$\{\{|\p{Cc}/u.test(folder))
    throw new Refusal(`a workflow cannot name the folder ${JSON.stringify(folder)}; rename it`);
  const name = ["verify", ...(folder.match(/[\w.]+/g) ?? [])].join("-");
  const file = join(top, ".github/workflows", `${name}.yml`);
  if (lstatSync(file, { throwIfNoEntry: false }))
    throw new Refusal(`${file} is there already, and init overwrites nothing; remove it to have it written anew`);
  return { top, folder, name, file };
}

/** Returns what to tell the user. */
export async function writeWorkflow(suite: Suite, { top, folder, name, file }: Place): Promise<string[]> {
  const { checkout, config, profile, features } = suite;
  const locked = [checkout, top].find((dir) => existsSync(join(dir, "package-lock.json")));
  const archive =
    locked && installsVerify(locked, top) ? undefined : join(top, `.github/${PACKAGE}-${packageVersion()}.tgz`);
  const supplied = new Set([...Object.keys({ ...config.commands, ...profile.tools }), ...standInNames(suite)]);
  const started = Object.values(config.commands).map(([program = ""]) => program);
  const needs = features.flatMap((feature) => (feature.grade === "drive" ? feature.needs : []));
  const programs = [
    ...new Set([...needs.filter((need) => !supplied.has(need)), ...started, ...(config.confine ? ["bwrap"] : [])]),
  ]
    .filter((program) => !program.includes("/") && !AT_HAND.has(program))
    .sort();

  const text = githubWorkflow({
    name,
    folder,
    packages: programs.flatMap((program) => PACKAGE_OF.get(program) ?? []),
    isConfined: Boolean(config.confine),
    hasSubmodules: existsSync(join(top, ".gitmodules")),
    hasFeatures: features.length > 0,
    npmFolder: locked && relative(top, locked),
    archive: archive && relative(top, archive),
  });
  mkdirSync(dirname(file), { recursive: true });
  const isPacked = archive !== undefined && !existsSync(archive);
  if (isPacked) await packSelf(archive);
  writeFileSync(file, text, { flag: "wx" });

  const unknown = programs.filter((program) => !PACKAGE_OF.has(program));
  const local = Object.keys(config.env.set).filter(
    (key) => isWithin(homedir(), resolve("/", config.env.set[key] ?? "")) && homedir() !== "/",
  );
  const shown = (path: string): string => relative(checkout, path);
  return [
    `wrote ${shown(file)}`,
    ...(isPacked ? [`wrote ${shown(archive)}: this verify, which the workflow installs; commit it too`] : []),
    ...(archive && !isPacked ? [`the workflow installs ${shown(archive)}, which was there already`] : []),
    ...(unknown.length > 0
      ? [
          `warn - the workflow does not install ${someOf(unknown, 20)}; add a step for each that GitHub's runner lacks, or its checks skip`,
        ]
      : []),
    ...(local.length > 0 ? [`warn - env.set has paths of this machine, which the runner lacks: ${someOf(local)}`] : []),
    ...(isWithin(top, suite.dir)
      ? []
      : [`warn - the suite, ${suite.dir}, is outside the repository, so add a step that fetches it`]),
  ];
}

/** Whether `npm ci` in `dir` gives verify on another machine too. A folder or a file outside the repository is not there. */
function installsVerify(dir: string, top: string): boolean {
  type Lock = { packages?: Record<string, { resolved?: string; link?: boolean }> } | null;
  const lock = readJson(join(dir, "package-lock.json"), LIMITS.fileBytes) as Lock;
  const entry = lock?.packages?.[`node_modules/${PACKAGE}`];
  if (!entry || entry.link) return false;
  const [, path] = /^(?:git\+)?file:(.*)/.exec(entry.resolved ?? "") ?? [];
  return path === undefined || isWithin(top, resolve(dir, path));
}

/** What `npm pack` would give of the verify that is running, without the build that it would start. */
async function packSelf(file: string): Promise<void> {
  const { files } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
  const paths = globSync(["package.json", "README.md", ...files], {
    cwd: PACKAGE_ROOT,
    dot: true,
    ignore: ["**/node_modules"],
  });
  try {
    await create(
      { file, cwd: PACKAGE_ROOT, prefix: "package", gzip: { level: 9 }, portable: true, noMtime: true },
      paths.sort(),
    );
  } catch (error) {
    rmSync(file, { force: true });
    throw error;
  }
}
