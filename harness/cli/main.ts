import { packageVersion } from "../model/package.ts";
import { codeOf, messageOf, Refusal, unknownName } from "../model/refusal.ts";
import { COMMANDS, overview } from "./catalog.ts";
import { type CommandSpec, invoke } from "./command.ts";
import { interruptStatus } from "./interrupt.ts";
import { complain, print } from "./output.ts";
import { sourceStack } from "./stack.ts";

async function main(argv: string[]): Promise<number> {
  // `verify --suite DIR run` means `verify run --suite DIR`.
  let start = 0;
  while (/^--(suite|checkout)(=|$)/.test(argv[start] ?? "")) start += argv[start]?.includes("=") ? 1 : 2;
  const [name, ...rest] = [...argv.slice(start, start + 1), ...argv.slice(0, start), ...argv.slice(start + 1)];

  if (name === undefined || start >= argv.length) throw new Refusal(`name a command\n\n${overview()}`);
  if (name === "help" && rest[0]) return main([rest[0], "--help"]);
  if (["help", "--help", "-h", "--explain"].includes(name)) return print(overview());
  if (name === "--version") return print(packageVersion());
  if (name.startsWith("-"))
    throw new Refusal(unknownName("flag", name, ["--help", "--version", "--suite", "--checkout"]));
  const summary = COMMANDS.get(name);
  if (summary === undefined)
    throw new Refusal(`${unknownName("command", name, COMMANDS.keys())}\nSee \`verify --help\`.`);
  // Only the command that was asked for is loaded.
  const spec: CommandSpec<never> = (await import(`./commands/${name}.ts`)).default;
  return invoke(name, summary, spec, rest);
}

function fail(error: unknown): number {
  // What the system or git refuses is no bug of ours either.
  const isExpected =
    error instanceof Refusal || codeOf(error)?.match(/^E[A-Z]+$/) || (error as Error)?.name === "GitFailure";
  complain(isExpected ? messageOf(error) : `internal error: ${sourceStack(String((error as Error)?.stack ?? error))}`);
  return interruptStatus() ?? 2;
}

// The YAML parser warns through Node of what it finds odd in a test's output.
process.removeAllListeners("warning");
// Should the work ever be left hanging, Node ends with this status and not with 0.
process.exitCode = 2;
void main(process.argv.slice(2))
  .catch(fail)
  .then((status) => {
    // `process.exit` would cut piped output short.
    process.exitCode = status;
  });
