// A claim that a check prints by itself tells nothing of its line, so that is looked up by its words.

import type { Command, Word } from "unbash";
import { placeOf } from "../model/lost.ts";
import type { CheckScripts } from "./check-scripts.ts";
import { claimTextOf } from "./shell-assertions.ts";
import { isLiteral, wordsOf } from "./shell-script.ts";
import { readTags } from "./tags.ts";

/** The line that printed `not ok - TEXT`, or that handed the text to a function. Undefined unless just one can have. */
export function placeOfPrinted(text: string, scripts: CheckScripts): string | undefined {
  const wanted = readTags(text).text;
  const isIt = (word: Word): boolean => isLiteral(word) && readTags(word.value).text === wanted;
  const printedBy = (command: Command): string | undefined => {
    const claim = claimTextOf(command);
    return claim?.ok === false ? readTags(claim.text).text : undefined;
  };
  const ways: ((command: Command) => boolean)[] = [
    (command) => printedBy(command) === wanted,
    (command) => scripts.defines(wordsOf(command)[0]?.value ?? "") && wordsOf(command).some(isIt),
    // Up to its first expansion.
    (command) => wanted.startsWith(printedBy(command)?.split(/[$`%]/, 1)[0] ?? "\0"),
  ];
  const [found = []] = ways
    .map((fits) =>
      scripts.own.flatMap((script) => script.commands.filter(fits).map((command) => ({ script, command }))),
    )
    .filter(({ length }) => length > 0);
  const places = new Set(
    found.map(({ script, command }) => placeOf({ file: scripts.shown(script.file), line: script.lineOf(command) })),
  );
  return places.size === 1 ? [...places][0] : undefined;
}
