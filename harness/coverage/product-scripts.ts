// Which files of a checkout are the product's shell, and whether each can be measured.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { ignoredBy } from "../suite/code.ts";
import { findScripts } from "../suite/entry-points.ts";
import { isExecutable, isPlainBash, startOf } from "../usage/survey.ts";
import { suitePathsIn } from "../usage/used.ts";
import { ScriptCommands } from "./script-commands.ts";

export type ProductScript = { commands: ScriptCommands } | { why: string };

const OWN_TESTS = /^(tests?|t|spec)\//;
const SHELL_LINE = /^(?:\xEF\xBB\xBF)?#!.*[/ ](?:ba|da|a|k|mk)?sh(?:\s|$)/;

/** From the checkout. The suite, the config's `ignore` and the product's own tests are left out. */
export function productScripts(suite: Suite, survey: Survey): string[] {
  const [isSuites, isIgnored] = [suitePathsIn(suite, survey), ignoredBy(suite)];
  const isShell = (path: string): boolean => {
    const start = startOf(join(suite.checkout, path));
    return start !== undefined && (SHELL_LINE.test(start) || (/\.(sh|bash)$/.test(path) && !start.startsWith("#!")));
  };
  const listed = [...survey.checkout]
    .filter(([path, hash]) => hash.startsWith("100") && (isExecutable(hash) || /(^|\/)[^./]+$|\.(sh|bash)$/.test(path)))
    .map(([path]) => path)
    .filter((path) => !isSuites(path) && !isIgnored(path) && !OWN_TESTS.test(path));
  // An entry point may be made by the build. One that is a link counts as the file that it leads to.
  const entryPoints = [...findScripts(suite).values()].filter((path) => !survey.checkout.get(path)?.startsWith("120"));
  return [...new Set([...listed, ...entryPoints])].filter(isShell).sort();
}

export function readProductScript(file: string): ProductScript {
  try {
    const text = readFileSync(file, "utf8");
    if (/^[^\n]*\r\n/.test(text)) return { why: "it has CRLF line ends, which bash takes for text" };
    const commands = new ScriptCommands(file, text);
    const [error] = commands.script.root.errors ?? [];
    return error
      ? { why: `it does not parse at line ${commands.script.lineOf(error)}: ${error.message}` }
      : { commands };
  } catch (error) {
    return { why: messageOf(error) };
  }
}

/** Why bash notes nothing of this file when it is started. It still does when it is sourced, or given to bash. */
export function whyUnheard(file: string): string | undefined {
  const [line = ""] = startOf(file)?.split("\n", 1) ?? [];
  return line.includes("#!") && !isPlainBash(file)
    ? `it starts with ${line.trim()}, and only plain bash is measured`
    : undefined;
}
