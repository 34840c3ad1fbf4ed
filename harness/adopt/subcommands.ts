import { basename } from "node:path";
import { askUnbuilt } from "../doctor/subcommands.ts";
import type { HelpAnswer } from "../model/help.ts";
import type { Suite } from "../model/suite.ts";
import { plural, someOf } from "../model/words.ts";
import type { Guess } from "./guess.ts";
import type { Product } from "./product.ts";

/** With more entry points than this, each is itself one command. */
const MOST_ASKED = 5;
const MOST_READ = 200;
const PARSER_FILE =
  /(?:^|\/)(?:(?:cli|main|__main__|root|app|args|index|program|commands?)|(?:cmd|cli|bin)\/[^/]+)\.(?:py|go|rs|[cm]?[jt]s)$/;
/** How cobra, clap, argparse, click, commander and yargs are given a subcommand. */
const ADDS_SUBCOMMAND =
  /\.AddCommand\(|\bSubcommand\b|\.subcommands?\(|\.add_subparsers\(|@click\.group\b|\.command\(\s*["'`]/;

export interface SubcommandGuess {
  /** The tools that listed some. */
  helps: Map<string, HelpAnswer>;
  /** Tools whose code has subcommands, and that cannot list them yet. */
  pending: string[];
  reasons: string[];
  warnings: string[];
}

/** Asks each tool for its help, in the sandbox. It runs no build, so a tool that needs one is not asked. */
export async function guessSubcommands(
  product: Product,
  guess: Guess,
  suite: Suite,
  fix: string,
  signal: AbortSignal,
): Promise<SubcommandGuess> {
  const unbuilt = guess.commands.filter(({ isBuilt }) => isBuilt).map(({ name }) => name);
  const tools = toolsOf(product, guess);
  const asked = tools.filter((name) => !unbuilt.includes(name));
  const answers = await askUnbuilt(suite, asked, signal);
  signal.throwIfAborted();
  const helps = new Map([...answers].filter(([, { kind }]) => kind === "read"));
  const silent = tools.filter((name) => !helps.has(name));
  const hasSome = (): boolean =>
    product
      .matching(PARSER_FILE)
      .slice(0, MOST_READ)
      .some((file) => ADDS_SUBCOMMAND.test(product.text(file)));
  // Of several tools, the code does not say which has them.
  const pending = tools.length === 1 && silent.length === 1 && hasSome() ? silent : [];

  const found: SubcommandGuess = { helps, pending, reasons: [], warnings: [] };
  for (const name of guess.scripts.map((path) => basename(path)).filter((one) => isDispatcher(guess, one)))
    found.reasons.push(
      `the ${name}-* scripts are the subcommands of ${name}; if it has more, name it in sources.subcommands`,
    );
  for (const tool of tools) {
    const answer = answers.get(tool);
    if (answer?.kind === "read") {
      const names = answer.subcommands.map(({ name }) => name);
      found.reasons.push(`the help of ${tool} lists ${plural(names.length, "subcommand")}: ${someOf(names)}`);
    } else if (pending.includes(tool)) {
      const cure = answer
        ? `${answer.why}; mend that, then run ${fix}`
        : `it is not built; run ${fix}, which builds it`;
      found.warnings.push(`${tool} seems to have subcommands, which have no rows yet: ${cure}`);
    } else {
      const why = answer ? answer.why : "it was not asked, since it is not built";
      found.reasons.push(`found no subcommands of ${tool} (${why}); if it has some, name it in sources.subcommands`);
    }
  }
  return found;
}

/** A script that knows no help might do its work when it is asked for that, so it is left alone. */
function toolsOf(product: Product, guess: Guess): string[] {
  const { scripts, commands } = guess;
  const own = scripts.filter((path) => /^(?:bin\/)?[^/]+$/.test(path));
  if (own.length + commands.length > MOST_ASKED) return [];
  const helping = own.filter((path) => /help|usage|argparse|click|commander|yargs/i.test(product.text(path)));
  return [...commands.map(({ name }) => name), ...helping.map((path) => basename(path))].filter(
    (name) => !isDispatcher(guess, name),
  );
}

function isDispatcher({ scripts }: Guess, name: string): boolean {
  return scripts.some((path) => basename(path).startsWith(`${name}-`));
}
