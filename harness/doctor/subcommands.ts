// Asks a product's tools for their help, once for each version of its code.

import { join } from "node:path";
import { crashIn, isCrashStatus } from "../assertions/crashes.ts";
import { makeRedactor } from "../evidence/redact.ts";
import { describeExit } from "../model/exit.ts";
import type { Help, HelpAnswer } from "../model/help.ts";
import { LIMITS, overLimit } from "../model/limits.ts";
import { messageOf, unknownName } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { excerpt, oneLine } from "../model/words.ts";
import { buildTree } from "../sandbox/build.ts";
import { openLane } from "../sandbox/lane.ts";
import { stopLeftovers } from "../sandbox/leftovers.ts";
import { type PreparedCheckout, prepareCheckout } from "../sandbox/prepare.ts";
import { runToEnd } from "../sandbox/process.ts";
import { makeSandbox } from "../sandbox/sandbox.ts";
import { withTempRoot } from "../sandbox/temp-root.ts";
import { findTools } from "../suite/entry-points.ts";
import { readHelp } from "../suite/help/read-help.ts";
import { HelpCache } from "./help-cache.ts";

const WAYS_TO_ASK = ["--help", "-h", "help"];
/** How a shell reports a fault in a script. */
const OF_A_SHELL = /^\/.*: (?:line )?\d+: .*/m;

/** The texts that list a tool's subcommands, or why there are none. */
type Asked = { texts: string[] } | { why: string };

/** Fills in `suite.helps` for the config's `sources.subcommands`. Call it before the ledger is read. */
export async function learnSubcommands(suite: Suite, signal?: AbortSignal, origin?: string): Promise<void> {
  suite.helps = await askSubcommands(suite, suite.config.sources.subcommands ?? [], signal, origin);
}

/** Each tool is an entry point or one of the config's commands. Unless every answer is cached, the build runs first. */
export async function askSubcommands(
  suite: Suite,
  tools: readonly string[],
  signal?: AbortSignal,
  origin?: string,
): Promise<Map<string, HelpAnswer>> {
  if (tools.length === 0) return new Map();
  const answers = new Map<string, Asked>();
  try {
    const cache = await HelpCache.open(suite, origin);
    for (const tool of tools) {
      const texts = cache.textsOf(tool);
      if (texts) answers.set(tool, { texts });
    }
    const unknown = [...new Set(tools)].filter((tool) => !answers.has(tool));
    if (unknown.length > 0) {
      const asked = await askAll(suite, unknown, signal);
      for (const [tool, answer] of asked) answers.set(tool, answer);
      // A failure is not kept: its cure, such as a missing library, may lie outside the code.
      await cache.keep(asked.flatMap(([tool, answer]) => ("texts" in answer ? [[tool, answer.texts] as const] : [])));
    }
  } catch (error) {
    for (const tool of tools) if (!answers.has(tool)) answers.set(tool, { why: messageOf(error) });
  }
  return new Map(
    [...answers].map(([tool, answer]): [string, HelpAnswer] => [
      tool,
      "why" in answer ? { kind: "unreadable", why: answer.why } : { kind: "read", ...joinHelps(answer.texts, tool) },
    ]),
  );
}

/** For `init`, which runs no build, and which would take far longer to hash a large checkout than to ask. */
export async function askUnbuilt(
  suite: Suite,
  tools: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, HelpAnswer>> {
  const asked =
    tools.length > 0 ? await askAll({ ...suite, config: { ...suite.config, build: undefined } }, tools, signal) : [];
  return new Map(
    asked.map(([tool, answer]): [string, HelpAnswer] => [
      tool,
      "why" in answer ? { kind: "unreadable", why: answer.why } : { kind: "read", ...joinHelps(answer.texts, tool) },
    ]),
  );
}

function askAll(suite: Suite, tools: readonly string[], signal?: AbortSignal): Promise<[string, Asked][]> {
  return withTempRoot(async (temp) => {
    const { build, env } = suite.config;
    const built = build === undefined ? undefined : await buildTree(build, suite.checkout, temp, signal);
    if (built && !built.ok) {
      const why = `the build failed (${built.ending}): ${build}: ${gist(makeRedactor(env.pass).text(built.output))}`;
      return tools.map((tool) => [tool, { why }]);
    }
    const prepared = prepareCheckout(suite, temp);
    const answers: [string, Asked][] = [];
    for (const tool of tools) answers.push([tool, await ask(prepared, tool, signal)]);
    return answers;
  });
}

async function ask(prepared: PreparedCheckout, tool: string, signal?: AbortSignal): Promise<Asked> {
  const { checkout, config } = prepared.suite;
  const known = findTools(prepared.suite);
  const found = known.get(tool);
  if (!found) return { why: unknownName("entry point or command", tool, known.keys()) };
  const argv = prepared.commands[found.name] ?? [join(checkout, found.path ?? "")];
  const redactor = makeRedactor(config.env.pass);
  const lane = openLane(prepared);
  const texts: string[] = [];
  let first: string | undefined;
  for (const way of WAYS_TO_ASK) {
    const { paths, ownership, confinement } = makeSandbox(prepared, lane);
    const { exit, output } = await runToEnd({
      argv: [...argv, way],
      cwd: paths.home,
      // On a narrow screen, parsers cut descriptions and even names short.
      env: { COLUMNS: "200", NO_COLOR: "1", PAGER: "cat", ...paths.env },
      timeoutSec: Math.min(LIMITS.helpSec, config.timeoutSec),
      confinement,
      signal,
    });
    await stopLeftovers(ownership);
    const isTooLong = Buffer.byteLength(output) > LIMITS.helpBytes;
    if (exit.kind !== "exited" || isTooLong) {
      const fault = isTooLong ? overLimit(LIMITS.helpBytes) : describeExit(exit);
      return texts.length > 0 ? { texts } : { why: `\`${tool} ${way}\`: ${fault}` };
    }
    const text = redactor.text(output);
    // A help that broke off would pass for a tool with fewer subcommands.
    const broke =
      crashIn(text) ??
      (isCrashStatus(exit.status) ? describeExit(exit) : exit.status !== 0 && OF_A_SHELL.exec(text)?.[0]);
    if (broke && readHelp(text, tool).subcommands.length > 0)
      return texts.length > 0
        ? { texts }
        : { why: `\`${tool} ${way}\` crashed, so its list may be cut short: ${gist(broke)}` };
    first ??= `${describeExit(exit)}: ${gist(text)}`;
    if (readHelp(text, tool).subcommands.length > 0) texts.push(text);
    if (texts.length > 0 && !promisesMore(joinHelps(texts, tool))) break;
  }
  if (texts.length > 0) return { texts };
  return { why: `it listed none for ${WAYS_TO_ASK.join(", ")}; \`${tool} --help\` gave ${first}` };
}

/** A short help may be bare names, with the descriptions left to its own `help`. */
function promisesMore({ subcommands }: Help): boolean {
  return subcommands.every(({ description }) => description === "") && subcommands.some(({ name }) => name === "help");
}

/** The first text decides which subcommands there are. */
function joinHelps([first = "", ...later]: readonly string[], tool: string): Help {
  const help = readHelp(first, tool);
  const others = later.map((text) => readHelp(text, tool));
  const descriptions = new Map(
    others
      .flatMap(({ subcommands }) => subcommands)
      .flatMap(({ name, aliases, description }) => [name, ...aliases].map((word) => [word, description] as const)),
  );
  return {
    ...help,
    subcommands: help.subcommands.map((one) => ({
      ...one,
      description: one.description || (descriptions.get(one.name) ?? ""),
    })),
    options: new Map([help, ...others].flatMap(({ options }) => [...options])),
  };
}

function gist(output: string): string {
  return oneLine(excerpt(output.trim(), 400)).replace(/ +/g, " ") || "no output";
}
