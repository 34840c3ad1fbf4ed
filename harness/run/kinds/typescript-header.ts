import jsTokens, { type Token } from "js-tokens";
import type { Header } from "../../model/suite.ts";
import { secondsIn } from "./kind.ts";

type Literal = string | number | boolean | string[];

const BLANK = new Set(["WhiteSpace", "LineTerminatorSequence", "MultiLineComment", "SingleLineComment"]);

/** Reads the literal options of `feature(...)`. */
export function readTypeScriptHeader(source: string): Header {
  const properties = propertiesOf(source);
  const options = new Map(properties?.map(([key, , ...value]) => [key && textOf(key), literalOf(value)]));
  const list = (key: string): string[] => {
    const value = options.get(key);
    return Array.isArray(value) ? value : [];
  };
  return {
    grade: options.get("session") === true ? "session" : "drive",
    needs: list("needs"),
    proves: list("proves"),
    timeoutSec: secondsIn(String(options.get("timeoutSec"))),
    uses: list("uses"),
    reuse: options.get("reuse") !== false,
    isComputed: !properties || [...options.values()].includes(undefined),
  };
}

/**
 * The tokens of each property of the options; undefined when those are not written out in the call.
 * They stand before the check's function, so the rest is never read.
 */
function propertiesOf(source: string): Token[][] | undefined {
  const properties: Token[][] = [];
  let [lastThree, depth] = [["", "", ""], 0];
  for (const token of jsTokens(source)) {
    if (BLANK.has(token.type)) continue;
    if (depth === 0) {
      lastThree = [...lastThree.slice(1), token.value];
      if (lastThree[0] !== "feature" || lastThree[1] !== "(") continue;
      if (token.value !== "{") return ["async", "(", "function"].includes(token.value) ? [] : undefined;
    }
    if (token.type === "Punctuator" && "{[(".includes(token.value)) depth++;
    if (token.type === "Punctuator" && "}])".includes(token.value)) depth--;
    if (depth === 0) break;
    if (properties.length === 0 || (depth === 1 && token.value === ",")) properties.push([]);
    else properties.at(-1)?.push(token);
  }
  if (properties.length === 0) return undefined;
  return properties.filter((tokens) => tokens.length > 0);
}

function literalOf(tokens: readonly Token[]): Literal | undefined {
  const [first] = tokens;
  if (first?.value === "[" && tokens.at(-1)?.value === "]") {
    const items = tokens.slice(1, -1).filter(({ value }) => value !== ",");
    return items.every(isPlainText) ? items.map(textOf) : undefined;
  }
  if (!first || tokens.length > 1) return undefined;
  if (first.type === "NumericLiteral") return Number(first.value.replaceAll("_", ""));
  return first.value === "true" || first.value === "false" ? first.value === "true" : undefined;
}

function isPlainText({ type, value }: Token): boolean {
  return (type === "StringLiteral" || type === "NoSubstitutionTemplate") && !value.includes("\\");
}

function textOf(token: Token): string {
  return isPlainText(token) ? token.value.slice(1, -1) : token.value;
}
