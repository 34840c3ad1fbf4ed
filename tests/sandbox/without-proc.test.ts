import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { stopLeftovers } from "../../harness/sandbox/leftovers.ts";
import { fromPs, pidsFromPs } from "../../harness/sandbox/ps.ts";
import { needing } from "../support/needs.ts";
import { isAlive, tempDir } from "../support/verify.ts";

t.test("ps and lsof find what a check left, and no stranger", needing("ps", "lsof"), async (t) => {
  const base = tempDir(t);
  const [dir, beside] = [join(base, "1"), join(base, "10")];
  for (const folder of [dir, beside]) mkdirSync(folder);
  const daemon = (cwd, env = {}, name = "sleep") => {
    const script = 'set -m; (exec -a "$0" sleep 600) </dev/null >/dev/null 2>&1 & echo $!';
    const options = { cwd, env: { PATH: process.env.PATH, ...env }, detached: true, encoding: "utf8" } as const;
    const pid = Number(execFileSync("bash", ["--norc", "-c", script, name], options));
    t.teardown(() => void (isAlive(pid) && process.kill(pid)));
    return pid;
  };
  const earlier = daemon(dir);
  const older = new Set(pidsFromPs());
  const mark = `${process.pid}.without-proc.`;
  const ours = [daemon(dir), daemon("/", { VERIFY_MARK: mark }), daemon("/", {}, `${dir}/home/server`)];
  const strangers = [earlier, daemon(beside), daemon("/", { LAST_FOLDER: `${dir}/home` })];
  if (fromPs(["-p", String(earlier)])[0]?.parent !== 1)
    return t.pass("", { skip: "orphans do not go to process 1 here" });

  const found = await stopLeftovers({ mark, dir, older }, (except) => fromPs(["-A"], except));
  t.strictSame(new Set(found.map(({ pid }) => pid)), new Set(ours));
  t.strictSame([...ours, ...strangers].filter(isAlive), strangers);
});
