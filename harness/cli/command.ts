import { Command, CommanderError, InvalidArgumentError } from "commander";
import { Refusal, unknownName } from "../model/refusal.ts";
import { print } from "./output.ts";

/** What a file in `commands/` exports as its default. Every command also gets `--suite` and `--checkout`. */
export interface CommandSpec<Options> {
  /** What it does, for `--explain`. */
  about: string;
  /** What each exit status means. Status 2 is added. */
  exits: Record<string, string>;
  /** Adds the arguments and options. */
  declare?(command: Command): unknown;
  /** Returns the exit status. */
  act(args: string[], options: Options & Where): Promise<number>;
}

export interface Where {
  suite?: string;
  checkout?: string;
}

export function defineCommand<Options = object>(spec: CommandSpec<Options>): CommandSpec<Options> {
  return spec;
}

export function declareCommand(name: string, summary: string, spec: CommandSpec<never>): Command {
  const command = new Command(`verify ${name}`)
    .description(`${summary[0]?.toUpperCase()}${summary.slice(1)}.`)
    .exitOverride()
    .showSuggestionAfterError(false)
    .configureOutput({ outputError: () => {} });
  spec.declare?.(command);
  return command
    .option("--suite <dir>", "the folder of verify.config.json (default: the nearest one upward)")
    .option("--checkout <dir>", "the product to drive (default: VERIFY_CHECKOUT, else the config's folder)")
    .option("--explain", "say what the command does and what its exit statuses mean")
    .on("option:explain", () => {
      print(explanation(command, spec));
      throw new CommanderError(0, "explained", "");
    });
}

export async function invoke(name: string, summary: string, spec: CommandSpec<never>, argv: string[]): Promise<number> {
  const command = declareCommand(name, summary, spec);
  try {
    command.action(() => {}).parse(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return 0;
    throw new Refusal(`${usageFault(error, command)}\nSee \`verify ${name} --help\`.`);
  }
  return spec.act(command.args, command.opts() as never);
}

export function statusesOf({ exits }: CommandSpec<never>): [string, string][] {
  const all = { 2: "bad usage or a refusal: the cause is on standard error, and nothing was written", ...exits };
  return Object.entries(all).sort(([a], [b]) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
}

function explanation(command: Command, spec: CommandSpec<never>): string {
  return [
    spec.about,
    command.helpInformation().trimEnd(),
    ["Exit status:", ...statusesOf(spec).map(([status, means]) => `  ${status.padEnd(8)} ${means}`)].join("\n"),
  ].join("\n\n");
}

function usageFault(error: CommanderError, command: Command): string {
  const flag = error.code === "commander.unknownOption" ? /'([^=]*?)(?:=.*)?'$/s.exec(error.message)?.[1] : undefined;
  const known = [...command.options.flatMap((option) => option.long ?? []), "--help"];
  return flag === undefined ? error.message.replace(/^error: /, "") : unknownName("flag", flag, known);
}

/** Reads a flag's value as a whole number, from `least` up. */
export function wholeNumber(least: number): (written: string) => number {
  return (written) => {
    if (!/^\d{1,15}$/.test(written) || Number(written) < least)
      throw new InvalidArgumentError(`Give a whole number from ${least} up.`);
    return Number(written);
  };
}

export function seconds(written: string): number {
  if (!/^\d*\.?\d+$/.test(written) || Number(written) === 0)
    throw new InvalidArgumentError("Give a number of seconds above 0.");
  return Number(written);
}
