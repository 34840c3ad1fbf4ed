// Runs commands one after another in one bash, and keeps their outputs apart.
import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import type { Exit } from "../../model/exit.ts";
import { Capture } from "../../sandbox/capture.ts";
import { launch } from "../../sandbox/process.ts";
import type { Job } from "../job.ts";

export interface Outcome {
  exit: Exit;
  /** Both streams, in the order written. */
  output: string;
  isTruncated: boolean;
  /** bash did not come back from it, so no later command ran. */
  endedShell: boolean;
  /** A command in it that bash did not find. */
  missing?: string;
}

/** The folder of the commands' files, by which bash's own complaints are known. */
export function commandsFolder({ sandbox }: Job): string {
  return join(sandbox.paths.dir, "commands");
}

/** The status follows each separator in this many digits. */
const DIGITS = 3;

export async function runCommands(
  job: Job,
  commands: readonly string[],
  onOutcome: (outcome: Outcome) => void,
): Promise<Exit> {
  const { paths, confinement } = job.sandbox;
  const folder = commandsFolder(job);
  const separators = commands.map(() => randomUUID());
  const { BASH_ENV: hook, ...env } = paths.env;
  writeScripts(folder, commands, hook);
  // bash reads each separator only once its command has ended, from a file without a name. So no output can hold it.
  writeFileSync(join(folder, "separators"), `${separators.join("\n")}\n`);
  const stdin = openSync(join(folder, "separators"), "r");
  rmSync(join(folder, "separators"));

  let at = 0;
  let output = new Capture();
  let pending = Buffer.alloc(0);
  let began = performance.now();
  const begin = (): void => {
    const command = commands[at];
    if (command === undefined) return;
    [output, began] = [new Capture(), performance.now()];
    job.emit({ type: "used", line: command });
    if (job.isVerbose) job.emit({ type: "began", command, output: join(folder, `${at}.live`) });
  };
  const take = (bytes: number): void => {
    const data = pending.subarray(0, bytes);
    if (job.isVerbose && !output.truncated && existsSync(folder)) appendFileSync(join(folder, `${at}.live`), data);
    output.add(data);
    pending = pending.subarray(bytes);
  };
  const end = (exit: Exit, endedShell: boolean): void => {
    const text = output.text();
    const ms = Math.round(performance.now() - began);
    job.emit({ type: "command", command: commands[at] ?? "", exit, ms, output: text });
    const note = join(folder, `${at++}.missing`);
    const missing = existsSync(note) ? readFileSync(note, "utf8") : undefined;
    onOutcome({ exit, output: text, isTruncated: output.truncated, endedShell, missing });
  };
  const hear = (data: Buffer): void => {
    pending = at < commands.length ? Buffer.concat([pending, data]) : pending;
    for (let separator = separators[at]; separator !== undefined; separator = separators[at]) {
      const found = pending.indexOf(separator);
      take(found < 0 ? pending.length - begunAtEnd(pending, separator) : found);
      if (found < 0 || pending.length < separator.length + DIGITS) return;
      const status = Number(pending.toString("latin1", separator.length, separator.length + DIGITS));
      pending = pending.subarray(separator.length + DIGITS);
      end({ kind: "exited", status }, false);
      begin();
    }
  };

  begin();
  const { timeoutSec, signal } = job;
  const argv = [job.prepared.bash, join(folder, "main")];
  const running = launch({ argv, cwd: paths.home, env, stdin, confinement, timeoutSec, signal, onStdout: hear });
  closeSync(stdin);
  const exit = await running.exit;
  const pid = running.pid();
  if (pid) job.emit({ type: "lingering", session: pid });
  if (at === commands.length) return exit;
  take(pending.length);
  end(exit, true);
  return exit;
}

/** How many of the last bytes may be the start of the separator. */
function begunAtEnd(data: Buffer, separator: string): number {
  let length = Math.min(data.length, separator.length);
  while (!separator.startsWith(data.toString("latin1", data.length - length))) length--;
  return length;
}

/**
 * Each command is a file of its own, so an open quote cannot swallow the next. This bash does not read the hook:
 * the observer is given the commands themselves, and would take our `.` for one that may source anything.
 */
function writeScripts(folder: string, commands: readonly string[], hook: string | undefined): void {
  mkdirSync(folder);
  const main = [
    "exec 17<&0 18>&1 </dev/null >/dev/null 2>&1",
    "shopt -s expand_aliases",
    hook === undefined ? "" : `export BASH_ENV=${quote(hook)}`,
    "_verify_at=0",
    "command_not_found_handle() {",
    `  builtin printf %s "$1" >|${quote(folder)}/"$_verify_at.missing"`,
    `  builtin printf 'bash: %s: command not found\\n' "$1" >&2`,
    "  return 127",
    "}",
    "_verify_ended() {",
    "  local separator",
    "  IFS= builtin read -r separator <&17",
    `  builtin printf '%s%0${DIGITS}d' "$separator" "$1" >&18`,
    "  _verify_at=$((_verify_at + 1))",
    '  return "$1"',
    "}",
  ];
  for (const [at, command] of commands.entries()) {
    writeFileSync(join(folder, String(at)), `${command}\n`);
    main.push(`\\builtin . ${quote(join(folder, String(at)))} </dev/null >&18 2>&18 17<&- 18>&-`);
    main.push('_verify_ended "$?" && \\:');
  }
  writeFileSync(join(folder, "main"), `${main.join("\n")}\n`);
}
