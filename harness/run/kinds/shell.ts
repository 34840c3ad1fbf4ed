import type { Header } from "../../model/suite.ts";
import { splitNames } from "../../model/words.ts";
import type { RunnableKind } from "./kind.ts";
import { secondsIn } from "./kind.ts";

export const shell: RunnableKind = {
  name: "shell",
  folder: "checksDir",
  ending: ".verify.sh",
  readHeader,
  sessionIsOurs: false,
  lint: async (...args) => (await import("../shell-check.ts")).lintShellCheck(...args),
  run: async (job) => ({ ending: await (await import("../shell-check.ts")).runShellCheck(job) }),
};

function readHeader(source: string): Header {
  // Only the comments at the top count: further down, the same line may be text in a here-document.
  const top = /^(?:[ \t]*(?:#.*|set .*|(?:\.|source) .*)?\r?\n)*/.exec(`${source}\n`)?.[0] ?? "";
  const lines = (key: string, text = top): string[] =>
    [...text.matchAll(new RegExp(`^[ \\t]*#[ \\t]*${key}[ \\t]*:(.*)`, "gim"))].map(([, rest = ""]) => rest.trim());
  const values = (key: string): string[] => lines(key).flatMap(splitNames);
  return {
    grade: "drive",
    needs: values("needs"),
    proves: values("proves"),
    timeoutSec: secondsIn(values("timeoutSec")[0]),
    // Running again is always safe. So these two count anywhere, and whatever is not a plain yes is a no.
    uses: lines("uses?", source).flatMap(globsIn),
    reuse: lines("reuse", source).every((word) => /^(yes|true)$/i.test(word)),
  };
}

/** Spaces or commas part them, but not in quotes or braces. A line with a space in it may also be one name. */
function globsIn(line: string): string[] {
  const globs = (line.match(/(?:"[^"]*"|'[^']*'|\{[^}]*\}|[^\s,])+/g) ?? []).map((glob) => glob.replace(/["']/g, ""));
  return /^[^"',]+ [^"',]+$/.test(line) ? [...globs, line] : globs;
}
