import { existsSync } from "node:fs";
import { join } from "node:path";
import { split } from "shlex";
import type { AgentFile, AgentFiles } from "../agent-files.ts";

const ROOTED = /^(?:[\w-]+=)?\$\{?(CLAUDE_PLUGIN_ROOT|CLAUDE_PROJECT_DIR)(?::-[^}]*)?\}?\/([^;&|)]+)/;

/** A hook whose script is missing fails at every event, and the agent goes on without it. */
export function missingHookFiles(checkout: string, { files, plugins }: AgentFiles): string[] {
  return files.flatMap((hook) =>
    (hook.commands ?? []).flatMap(rootedPaths).flatMap(({ variable, path }) => {
      const roots = rootsOf(variable, hook, plugins);
      const isMissing = roots.length > 0 && !roots.some((root) => existsSync(join(checkout, root, path)));
      const missing = join(roots.at(-1) ?? "", path);
      return isMissing
        ? `${hook.file}: the command of ${hook.source} names ${missing}, which is not in the checkout`
        : [];
    }),
  );
}

/** For a plugin's hook, the project is its user's and not this checkout. */
function rootsOf(variable: string, { places }: AgentFile, plugins: readonly string[]): string[] {
  if (variable === "CLAUDE_PROJECT_DIR") return places.every(({ file }) => file.startsWith(".claude/")) ? ["."] : [];
  return plugins.filter((root) => root === "." || places.some(({ file }) => file.startsWith(`${root}/`)));
}

function rootedPaths(command: string): { variable: string; path: string }[] {
  let words: string[];
  try {
    words = split(command);
  } catch {
    return [];
  }
  return words.flatMap((word, at) => {
    const [, variable, path] = ROOTED.exec(word) ?? [];
    // What the command writes, or tests for, need not be there.
    const mayBeAbsent = /^(\d*&?>>?|-[defrsx]|touch|mkdir|tee)$/.test(words[at - 1] ?? "");
    return variable && path && !mayBeAbsent && !/[$*?`]/.test(path) ? [{ variable, path }] : [];
  });
}
