// Tells which subcommand a tool's arguments ask for.

import type { Help } from "../model/help.ts";

/** Each subcommand that the arguments may ask for. Undefined stands for none, so one member alone is certain. */
export function subcommandsOf(args: readonly string[], help: Help): Set<string | undefined> {
  const { subcommands, options, hasLeadingOperands } = help;
  const readings = new Set<string | undefined>();
  if (asksForHelp(args, help)) return readings.add(undefined);
  const fallback = subcommands.find(({ isDefault }) => isDefault)?.name;
  const noneNamed = (): unknown => readings.add(undefined).add(fallback);

  // The places at which a word may start. An option that the help does not show leaves two.
  const places = new Set([0]);
  for (const at of places) {
    const word = args[at];
    const named = subcommands.find(({ name, aliases }) => name === word || aliases.includes(word ?? ""));
    if (named) readings.add(named.name);
    else if (word === undefined) noneNamed();
    else if (word === "--version") readings.add(undefined);
    else if (word.startsWith("-") && word !== "-") for (const step of stepsOver(word, options)) places.add(at + step);
    else if (hasLeadingOperands) places.add(at + 1);
    else noneNamed();
  }
  return readings;
}

/** Where the help does not call `-h` its own, a `-h` with a value is some other option. */
function asksForHelp(args: readonly string[], { options }: Help): boolean {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return own.some((word, at) => {
    if (options.get(own[at - 1] ?? "") === "takes a value") return false;
    const isLastShort = word === "-h" && !options.has(word) && at === own.length - 1;
    return word === "--help" || options.get(word) === "prints help" || isLastShort;
  });
}

/** How many words an option may take up, itself included. */
function stepsOver(word: string, options: Help["options"]): number[] {
  if (word === "--" || word.includes("=")) return [1];
  if (options.has(word)) return [options.get(word) === "takes a value" ? 2 : 1];
  if (word.startsWith("--")) return [1, 2];
  // In `-vd FILE` and `-dFILE`, the first letter that takes a value ends the bundle.
  const uses = [...word.slice(1)].map((letter) => options.get(`-${letter}`));
  const last = uses.findIndex((use) => use !== "flag");
  if (last < 0) return [1];
  if (uses[last] === undefined) return [1, 2];
  return [last === uses.length - 1 ? 2 : 1];
}
