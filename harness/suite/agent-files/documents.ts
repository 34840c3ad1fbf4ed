import { parse as parseToml, TomlError } from "smol-toml";
import { LIMITS, overLimit } from "../../model/limits.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { readJson } from "../json.ts";
import { readBytes, readText } from "../text.ts";
import { parseYaml } from "../yaml.ts";
import { type Fields, isFields } from "./model.ts";

/** A Markdown file of instructions. */
export interface Page {
  /** Undefined without front matter. */
  fields?: Fields;
  body: string;
  fault?: string;
}

const HINT = 'put quotes round text that has ": " in it, or that starts with *, !, [ or {';

/** A JSON or TOML file. If it cannot be read, nobody can say what it declares, so it is refused. */
export function readFields(file: string): Fields {
  const value = file.endsWith(".toml") ? readToml(file) : readJson(file);
  if (isFields(value)) return value;
  throw new Refusal(`${file}: expected an object`);
}

function readToml(file: string): unknown {
  const text = readText(file, { most: LIMITS.jsonBytes });
  try {
    return parseToml(text);
  } catch (error) {
    const cause = messageOf(error).replace(/^Invalid TOML document: |\n.*/gs, "");
    throw new Refusal(`${file}:${error instanceof TomlError ? error.line : 1}: not valid TOML: ${cause}`);
  }
}

/** A page with a fault still declares its skill, so this reads what it can. */
export function readPage(file: string): Page {
  const text = new TextDecoder().decode(readBytes(file)).replace(/\r\n?/g, "\n");
  const [opening, yaml, closing] = /^---[ \t]*(\n.*?)(\n---[ \t]*(?:\n|$)|$)/s.exec(text) ?? [];
  const body = text.slice(opening?.length);
  try {
    readText(file);
    if (yaml === undefined) return { body };
    if (!closing) throw new Refusal(`${file}:1: its front matter is never closed by a line "---"`);
    if (yaml.length > LIMITS.yamlBytes)
      throw new Refusal(`cannot read the front matter of ${file}: ${overLimit(LIMITS.yamlBytes)}`);
    const fields = parseYaml(yaml, file, HINT) ?? {};
    if (isFields(fields)) return { fields, body };
    throw new Refusal(`${file}:2: its front matter is no list of keys, such as "description: ..."`);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { fields: salvage(yaml ?? ""), body, fault: error.message };
  }
}

/** The two lines that word a row, taken as plain text, so that mending the file does not change the row. */
function salvage(yaml: string): Fields {
  const lines = yaml.slice(0, LIMITS.yamlBytes).matchAll(/^(name|description):(?: +[>|][+-]?$)?(.*(?:\n[ \t].*)*)/gm);
  return Object.fromEntries(
    [...lines].map(([, key, text = ""]) => [key, text.trim().replace(/^(["'])(.*)\1$/s, "$2")]),
  );
}
