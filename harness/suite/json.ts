import { type JSONVisitor, parse, printParseErrorCode, visit } from "jsonc-parser";
import { LIMITS, overLimit, TOO_DEEP } from "../model/limits.ts";
import { Refusal } from "../model/refusal.ts";
import { readText } from "./text.ts";

/** Reads JSON as people type it: comments and trailing commas are fine, a key given twice is not. */
export function readJson(file: string, most: number = LIMITS.jsonBytes): unknown {
  return parseJson(readText(file, { most }), file, most);
}

export function parseJson(text: string, file: string, most: number = LIMITS.jsonBytes): unknown {
  const refuse = (offset: number, cause: string): never => {
    throw new Refusal(`${file}:${text.slice(0, offset).split(/\r\n?|\n/).length}: ${cause}`);
  };
  if (text.length > most) throw new Refusal(`cannot read ${file}: ${overLimit(most)}`);
  // The keys of each object that is open; a list has none.
  const open: (Set<string> | undefined)[] = [];
  const enter = (offset: number, keys?: Set<string>): void => {
    if (open.push(keys) > LIMITS.nesting) refuse(offset, TOO_DEEP);
  };
  const visitor: JSONVisitor = {
    onArrayBegin: (offset) => enter(offset),
    onObjectBegin: (offset) => enter(offset, new Set()),
    onArrayEnd: () => void open.pop(),
    onObjectEnd: () => void open.pop(),
    onObjectProperty: (key, offset) => {
      if (key === "__proto__") refuse(offset, `"${key}" cannot be a key`);
      if (open.at(-1)?.has(key)) refuse(offset, `the key ${JSON.stringify(key)} is given twice; keep one`);
      open.at(-1)?.add(key);
    },
    onError: (error, offset, length) => {
      const cause = printParseErrorCode(error)
        .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
        .toLowerCase();
      const place = length > 0 ? ` at ${text.slice(offset, offset + Math.min(length, 40))}` : "";
      refuse(offset, `not valid JSON: ${cause}${place}`);
    },
  };
  visit(text, visitor, { allowTrailingComma: true });
  return parse(text, [], { allowTrailingComma: true });
}
