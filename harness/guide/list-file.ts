import { parseDocument } from "yaml";
import { messageOf, Refusal } from "../model/refusal.ts";
import { parseJson } from "../suite/json.ts";
import { readText } from "../suite/text.ts";

/** Reads a list from a JSON or YAML file. An empty one is refused, since it would pass with nothing checked. */
export function readList(file: string, example: string): unknown[] {
  const text = readText(file).replace(/\r\n?/g, "\n");
  const value = /\.jsonc?$/i.test(file) ? parseJson(text, file) : parseYaml(text, file);
  if (Array.isArray(value) && value.length > 0) return value;
  throw new Refusal(`${file}: expected a list with at least one entry, such as [${example}]`);
}

function parseYaml(text: string, file: string): unknown {
  const document = parseDocument(text);
  const [fault] = [...document.errors, ...document.warnings];
  const hint = "text that starts with *, ! or { needs quotes";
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
