import type { ParsedScript, SyntaxNode } from "unbash";
import { forEachChild, parse } from "unbash";
import { LIMITS, megabytes } from "../model/limits.ts";
import { Refusal } from "../model/refusal.ts";

/** Parses shell whole. It refuses a text past our limits, so that no walk of the tree can overflow the stack. */
export function parseShell(text: string): ParsedScript {
  if (text.length > LIMITS.shellBytes)
    throw new Refusal(`it is over the limit of ${megabytes(LIMITS.shellBytes)} of shell`);
  const tooDeep = new Refusal(`it is nested more than ${LIMITS.nesting} deep`);
  // A level of the text is up to five of the tree.
  const visit = (node: SyntaxNode, depth: number): void => {
    if (depth > 5 * LIMITS.nesting) throw tooDeep;
    forEachChild(node, (child) => visit(child, depth + 1));
  };
  try {
    const script = parse(text);
    visit(script, 0);
    return script;
  } catch (error) {
    throw error instanceof RangeError ? tooDeep : error;
  }
}
