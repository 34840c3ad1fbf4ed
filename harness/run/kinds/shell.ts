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
  run: async (job) => ({ ending: await (await import("../shell-check.ts")).runShellCheck(job) }),
};

function readHeader(source: string): Header {
  // Only the comments at the top count: further down, the same line may be text in a here-document.
  const top = /^(?:[ \t]*(?:#.*|set .*|(?:\.|source) .*)?\r?\n)*/.exec(`${source}\n`)?.[0] ?? "";
  const values = (key: string): string[] =>
    [...top.matchAll(new RegExp(`^[ \\t]*#[ \\t]*${key}:(.*)`, "gim"))].flatMap(([, list = ""]) => splitNames(list));
  return {
    grade: "drive",
    needs: values("needs"),
    proves: values("proves"),
    timeoutSec: secondsIn(values("timeoutSec")[0]),
    looksBeside: /\$\{?0\b|BASH_SOURCE/.test(source),
  };
}
