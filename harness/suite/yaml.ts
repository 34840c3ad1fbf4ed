import { Lexer, Parser, parseDocument } from "yaml";
import { withinDeadline } from "../model/deadline.ts";
import { LIMITS, TOO_DEEP } from "../model/limits.ts";
import { messageOf, Refusal } from "../model/refusal.ts";

export function parseYaml(text: string, file: string, hint = "text that starts with *, ! or { needs quotes"): unknown {
  const document = withinDeadline(LIMITS.parseSec, () => {
    if (isTooDeep(text)) throw new Refusal(`cannot read ${file}: ${TOO_DEEP}`);
    return parseDocument(text);
  });
  if (!document)
    throw new Refusal(`cannot read ${file}: its YAML takes over the limit of ${LIMITS.parseSec} s to parse`);
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const cause = fault.message.replace(/ at line \d+.*/s, "");
    throw new Refusal(`${file}:${fault.linePos?.[0].line ?? 1}: not valid YAML: ${cause}; ${hint}`);
  }
  try {
    return document.toJS();
  } catch (error) {
    throw new Refusal(`${file}: not valid YAML: ${messageOf(error)}; ${hint}`);
  }
}

function isTooDeep(text: string): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    // The document and the innermost value are on the stack too.
    if (parser.stack.length > LIMITS.nesting + 2) return true;
  }
  return false;
}
