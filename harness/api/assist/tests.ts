import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote, join as shellLine } from "shlex";
import { leaveEvents } from "../../model/event-file.ts";
import { splitNames } from "../../model/words.ts";
import type { TestRun } from "../../runners/test-run.ts";
import { finishTests, prepareTests, streamsOf } from "../../runners/test-run.ts";

const RUN_FILE = "run.json";

/** Prints the bash that moves into the copy and puts the command in `$@`. */
export async function beforeTests([
  events = "",
  folder = "",
  root = "",
  rows = "",
  junit = "",
  ...argv
]: string[]): Promise<number> {
  const request = { argv, cwd: process.cwd(), env: process.env, rows: splitNames(rows), root, folder };
  const run = await prepareTests({ ...request, junit: junit || undefined });
  writeFileSync(join(folder, RUN_FILE), JSON.stringify({ ...run, env: {} }));
  leaveEvents(events, [{ type: "tests", copy: run.copy, command: run.command, output: streamsOf(run).stdout }]);
  const settings = Object.entries(run.env).map(([name, value]) => `builtin export ${quote(`${name}=${value}`)}`);
  const script = [`builtin cd ${quote(run.cwd)}`, ...settings, `builtin set -- ${shellLine(run.argv)}`];
  process.stdout.write(script.join(" &&\n"));
  return 0;
}

export async function afterTests([events = "", folder = "", status = ""]: string[]): Promise<number> {
  const run: TestRun = JSON.parse(readFileSync(join(folder, RUN_FILE), "utf8"));
  leaveEvents(events, await finishTests(run, { kind: "exited", status: Number(status) }));
  return 0;
}
