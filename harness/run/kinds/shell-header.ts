// The settings that a shell check gives in its comments.
import { distance } from "fastest-levenshtein";
import type { Header } from "../../model/suite.ts";
import { splitNames } from "../../model/words.ts";
import { secondsIn } from "./kind.ts";

/** What a user may type, and the setting that it stands for. */
const MEANT: Record<string, string> = {
  needs: "needs",
  proves: "proves",
  timeoutsec: "timeoutSec",
  timeout: "timeoutSec",
};

export function readShellHeader(source: string): Header {
  const top = topOf(source);
  const values = (key: string): string[] => linesOf(key, top).flatMap(splitNames);
  return {
    grade: "drive",
    needs: values("needs"),
    proves: values("proves"),
    timeoutSec: secondsIn(values("timeoutSec")[0]),
    // Running again is always safe. So these two count anywhere, and whatever is not a plain yes is a no.
    uses: linesOf("uses?", source).flatMap(globsIn),
    reuse: linesOf("reuse", source).every((word) => /^(yes|true)$/i.test(word)),
  };
}

/** Comments that look like a setting and have no effect. They only warn, since any of them may be a plain comment. */
export function ignoredSettings(source: string): string[] {
  const top = topOf(source);
  const misspelt = [...top.matchAll(/^[ \t]*#[ \t]*([\w-]{1,20})[ \t]*:/gm)].flatMap(([, key = ""]) => {
    const [, meant] = Object.entries(MEANT).find(([typed]) => distance(key.toLowerCase(), typed) <= 1) ?? [];
    return meant && linesOf(meant, top).length === 0 ? `"# ${key}:" is no setting; did you mean "# ${meant}:"?` : [];
  });
  const [deadline] = linesOf("timeoutSec", top).flatMap(splitNames);
  return deadline === undefined || secondsIn(deadline)
    ? misspelt
    : [...misspelt, `"# timeoutSec: ${deadline}" is ignored; give a number of seconds above 0`];
}

/** Only the comments at the top count: further down, the same line may be text in a here-document. */
function topOf(source: string): string {
  return /^(?:[ \t]*(?:#.*|set .*|(?:\.|source) .*)?\r?\n)*/.exec(`${source}\n`)?.[0] ?? "";
}

function linesOf(key: string, text: string): string[] {
  return [...text.matchAll(new RegExp(`^[ \\t]*#[ \\t]*${key}[ \\t]*:(.*)`, "gim"))].map(([, rest = ""]) =>
    rest.trim(),
  );
}

/** Spaces or commas part them, but not in quotes or braces. A line with a space in it may also be one name. */
function globsIn(line: string): string[] {
  const globs = (line.match(/(?:"[^"]*"|'[^']*'|\{[^}]*\}|[^\s,])+/g) ?? []).map((glob) => glob.replace(/["']/g, ""));
  return /^[^"',]+ [^"',]+$/.test(line) ? [...globs, line] : globs;
}
