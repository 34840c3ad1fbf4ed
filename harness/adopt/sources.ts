import { basename } from "node:path";
import type { Config } from "../model/config.ts";
import type { Suite } from "../model/suite.ts";
import { agents } from "../suite/sources/agents.ts";
import type { Guess } from "./guess.ts";
import { commandSections, featureList, promiseFiles } from "./pages.ts";
import type { Product } from "./product.ts";
import type { SubcommandGuess } from "./subcommands.ts";

/** Turns on the sources that yield rows, and turns off those that would only warn. */
export function guessSources(
  product: Product,
  guess: Guess,
  { helps }: SubcommandGuess,
  suite: Suite,
): { sources: Config["sources"]; reasons: string[] } {
  const readme = featureList(product);
  const subcommands = [...helps.values()].flatMap((help) => (help.kind === "read" ? help.subcommands : []));
  const known = [
    ...[...guess.scripts, ...guess.commands.map(({ name }) => name)].map((path) => basename(path)),
    ...subcommands.flatMap(({ name, aliases }) => [name, ...aliases]),
  ];
  const headings = commandSections(product, new Set(known));
  const files = promiseFiles(product);
  const isUsualReadme = readme ? readme === "README.md#Features" : !product.has("README.md");
  const hasNoSections = agents.hold(suite, []).barren !== undefined;
  return {
    sources: {
      ...guess.config.sources,
      ...(!isUsualReadme && { readme: readme ?? false }),
      ...(hasNoSections && { agents: false }),
      ...(helps.size > 0 && { subcommands: [...helps.keys()] }),
      ...(headings.length > 0 && { headings }),
      ...(files.length > 0 && { files }),
    },
    reasons: [
      ...(readme ? [`each item under ${readme} is a promise`] : isUsualReadme ? [] : ["README.md lists no features"]),
      ...(hasNoSections ? ["AGENTS.md has no numbered sections"] : []),
      ...headings.map((place) => `each heading under ${place} is a promise`),
      ...files.filter((glob) => !glob.startsWith("!")).map((glob) => `each file ${glob} is a promise`),
    ],
  };
}
