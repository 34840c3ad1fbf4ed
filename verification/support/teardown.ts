import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Check, Ran, Repo, Runner } from "verify-ledger";
import { type Changes, changesBetween, filesUnder } from "./file-changes.ts";
import type { Fleet, Recorded } from "./finished.ts";
import { standInFile } from "./stand-in.ts";

type Claim = ReturnType<Check["claim"]>;

export const FORCE = { flags: ["--force"] };

/** How a teardown is called, and all that it may do. Any other change to a file, a branch or a window fails the claim. */
export interface Expected extends Partial<Changes> {
  flags?: string[];
  via?: Runner;
  rows?: string[];
  /** Files and folders that are left to another program, or to conditions of their own. */
  apartFrom?: string[];
  /** The ids whose windows close. */
  closes?: string[];
  /** Text anywhere in the output. */
  prints?: string[];
  lacks?: string[];
  /** Leaves out the complaints that do not match, such as git's advice. */
  only?: RegExp;
}

export interface Teardowns {
  /** `says` has a part of each line of the complaint. The status is 1 unless given. */
  refuses(text: string, id: string, says: string | string[], expected?: Expected & { status?: number }): Claim;
  /** The task's window and all that it leaves are gone. Without `says` there is no complaint. */
  removes(text: string, task: Recorded & { worktree?: Repo }, expected?: Expected & { says?: string[] }): Claim;
}

/** No watcher runs, and `fm-guard.sh` says so. */
const GUARD_LINE = /^(●|WARNING: |$)/;
const GUARD_MEMO = "state/.guard-watcher-stale-banner";

export function teardownClaims(check: Check, { crew, open, yard }: Fleet): Teardowns {
  const inUserHome = [".treehouse", ".grok", ".kimi-code"].map((name) => join(check.userHome, name));
  const absolute = (paths: string[] = []) => paths.map((path) => check.path(path)).sort();

  const judge = (text: string, id: string, says: string[], expected: Expected, status: number): Claim => {
    const { flags = [], via = check, rows = [], apartFrom = [], closes = [], only = /./ } = expected;
    const files = () => filesUnder([check.home, yard, ...inUserHome], absolute([GUARD_MEMO, ...apartFrom]));
    const [before, gone] = [files(), absolute(expected.gone)];
    for (const closed of closes) open.delete(closed);
    const ran: Promise<Ran> = via.bin("fm-teardown.sh", id, ...flags);
    const complaints = async () =>
      (await ran).stderr
        .split("\n")
        .filter((line) => !GUARD_LINE.test(line) && only.test(line))
        .map((line, at) => (says[at] !== undefined && line.includes(says[at]) ? says[at] : line));
    const claim = check.claim(text, ["fm-teardown", ...rows]);
    const ended = status === 0 ? claim.succeeded(ran, `teardown ${id} complete`) : claim.refused(ran, { status });
    const printed = expected.prints ? ended.contains(...expected.prints) : ended;
    return (expected.lacks ? printed.lacks(...expected.lacks) : printed)
      .value(complaints, "its complaints")
      .equals(says)
      .value(() => changesBetween(before, files(), gone), "what it did to files and branches")
      .equals({ gone, changed: absolute(expected.changed), added: absolute(expected.added) })
      .value(async () => (await crew.windows()).sort(), "the windows")
      .equals(["captain", ...[...open].map((id) => `fm-${id}`)].sort());
  };

  return {
    refuses: (text, id, says, { status = 1, ...expected } = {}) =>
      judge(text, id, typeof says === "string" ? [says] : says, expected, status),
    removes(text, { id, leaves, worktree }, { says = [], gone = [], closes = [], apartFrom = [], ...expected } = {}) {
      const reset = worktree ? [worktree.dir] : [];
      const all = { gone: [...leaves, ...gone], closes: [id, ...closes], apartFrom: [...reset, ...apartFrom] };
      return judge(text, id, says, { ...expected, ...all }, 0);
    },
  };
}

/** Lets things happen to treehouse: each of its next calls first runs one of the given lines of shell. */
export function scriptTreehouse(check: Check): (...steps: string[]) => void {
  const treehouse = check.write(join(check.tmp, "treehouse"), readFileSync(standInFile("treehouse"), "utf8"));
  const plan = check.write(join(check.tmp, "treehouse-plan"), "");
  Object.assign(check.env, { PLAIN_TREEHOUSE: treehouse, TREEHOUSE_PLAN: plan });
  check.standIn(
    "treehouse",
    `{ IFS= read -r step; later=$(cat); } <"$TREEHOUSE_PLAN"
printf '%s\\n' "$later" >"$TREEHOUSE_PLAN"
eval "$step"
exec "$PLAIN_TREEHOUSE" "$@"`,
  );
  return (...steps) => void check.write(plan, `${steps.join("\n")}\n`);
}

/** A step for `scriptTreehouse`. */
export const POOL_IS_DOWN = 'echo "treehouse: the pool is down" >&2; exit 1';
