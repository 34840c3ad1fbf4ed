import { type ParseError, parse, printParseErrorCode, visit } from "jsonc-parser";
import { Refusal } from "../model/refusal.ts";
import { readText } from "./text.ts";

/** Reads JSON as people type it: comments and trailing commas are fine, a key given twice is not. */
export function readJson(file: string): unknown {
  return parseJson(readText(file), file);
}

export function parseJson(text: string, file: string): unknown {
  const refuse = (offset: number, cause: string): never => {
    throw new Refusal(`${file}:${text.slice(0, offset).split(/\r\n?|\n/).length}: ${cause}`);
  };
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  for (const { offset, length, error } of errors) {
    const cause = printParseErrorCode(error)
      .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
      .toLowerCase();
    refuse(
      offset,
      `not valid JSON: ${cause}${length > 0 ? ` at ${text.slice(offset, offset + Math.min(length, 40))}` : ""}`,
    );
  }
  const open: Set<string>[] = [];
  visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty: (key, offset) => {
      if (key === "__proto__") refuse(offset, `"${key}" cannot be a key`);
      if (open.at(-1)?.has(key)) refuse(offset, `the key ${JSON.stringify(key)} is given twice; keep one`);
      open.at(-1)?.add(key);
    },
  });
  return value;
}
