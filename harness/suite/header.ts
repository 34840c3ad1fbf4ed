import { parse } from "jsonc-parser";
import type { CheckKind, Feature } from "../model/suite.ts";

type Header = Pick<Feature, "grade" | "needs" | "proves" | "timeoutSec">;

/** What a check says about itself, read without running it. */
export function readHeader(kind: CheckKind, source: string): Header {
  switch (kind) {
    case "shell":
      return shellHeader(source);
    case "typescript":
      return typeScriptHeader(source);
    case "trace":
      // A trace's faults are found by the session code, so what cannot be read here is passed over.
      return { grade: "session", needs: [], proves: Object.keys(parse(source)?.proves ?? {}) };
  }
}

export function splitNames(list: string): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

function shellHeader(source: string): Header {
  // Only the comments at the top count: further down, the same line may be text in a here-document.
  const top = /^(?:[ \t]*(?:#.*|set .*|(?:\.|source) .*)?\r?\n)*/.exec(`${source}\n`)?.[0] ?? "";
  const values = (key: string): string[] =>
    [...top.matchAll(new RegExp(`^[ \\t]*#[ \\t]*${key}:(.*)`, "gim"))].flatMap(([, list = ""]) => splitNames(list));
  return {
    grade: "drive",
    needs: values("needs"),
    proves: values("proves"),
    timeoutSec: seconds(values("timeoutSec")[0]),
  };
}

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`/g;
const STRING_OR_COMMENT = new RegExp(`(${STRING.source})|//.*|/\\*[^]*?\\*/`, "g");

function typeScriptHeader(source: string): Header {
  // The options stand before the check's own function, which is most of the file.
  const call = source.search(/^export default feature\(/m);
  const body = call < 0 ? -1 : source.indexOf("=> {", call);
  const code = (body < 0 ? source : source.slice(0, body)).replace(
    STRING_OR_COMMENT,
    (_, string: string | undefined) => string ?? "",
  );
  const options = /\bfeature\s*\(\s*\{([^}]*)\}/.exec(code)?.[1] ?? "";
  const after = (key: string, value: string): string | undefined =>
    new RegExp(`\\b${key}["']?\\s*:\\s*${value}`).exec(options)?.[1];
  const list = (key: string): string[] =>
    (after(key, "\\[([^\\]]*)\\]")?.match(STRING) ?? []).map((literal) => literal.slice(1, -1));
  return {
    grade: after("session", "(true)") ? "session" : "drive",
    needs: list("needs"),
    proves: list("proves"),
    timeoutSec: seconds(after("timeoutSec", "([\\d_.]+)\\s*(?:,|$)")?.replaceAll("_", "")),
  };
}

function seconds(written: string | undefined): number | undefined {
  return Number(written) > 0 ? Number(written) : undefined;
}
