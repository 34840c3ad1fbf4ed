// What `init` takes on a large repository.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { VERIFY } from "./runners.js";
import { base, EMPTY_NODE, env, median, time, write } from "./timing.js";

const COUNT = 50_000;
const TOOL = "#!/bin/bash\n# Prints its help.\nprintf 'Commands:\\n  add   Adds one\\n  list  Lists all\\n'\n";

export function initOnManyFiles() {
  const cwd = mkdtempSync(join(base, "large-"));
  const each = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
  write(cwd, {
    "bin/notes": TOOL,
    "README.md": "# Large\n\n## Features\n\n- It adds.\n",
    "package.json": '{ "name": "large" }',
    ...each(100, (index) => [`test/t${index}.bats`, "@test a { true; }\n"]),
    ...each(COUNT - 103, (index) => [`src/part-${index % 500}/file-${index}.js`, ""]),
  });
  for (const args of [["init"], ["add", "--all"]]) execFileSync("git", args, { cwd, env, stdio: "ignore" });
  const rounds = Array.from({ length: 5 }, () => {
    for (const name of ["verify", "verify.config.json", "../.cache"])
      rmSync(join(cwd, name), { recursive: true, force: true });
    return [time({ cwd, argv: ["git", "ls-files"] }) + time(EMPTY_NODE), time({ cwd, argv: [...VERIFY, "init"] })];
  });
  const [floor, ours] = [0, 1].map((index) => Math.round(median(rounds.map((round) => round[index]))));
  const ratio = median(rounds.map(([least, taken]) => taken / least)).toFixed(1);
  console.log(`\ninit on ${COUNT} files: ${ours} ms, ${ratio} times the ${floor} ms of git ls-files and a Node start`);
}
