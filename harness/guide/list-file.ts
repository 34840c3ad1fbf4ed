import { LIMITS } from "../model/limits.ts";
import { Refusal } from "../model/refusal.ts";
import { parseJson } from "../suite/json.ts";
import { readText } from "../suite/text.ts";
import { parseYaml } from "../suite/yaml.ts";

/** Reads a list from a JSON or YAML file. An empty one is refused, since it would pass with nothing checked. */
export function readList(file: string, example: string): unknown[] {
  const isJson = /\.jsonc?$/i.test(file);
  const text = readText(file, { most: isJson ? LIMITS.jsonBytes : LIMITS.yamlBytes }).replace(/\r\n?/g, "\n");
  const value = isJson ? parseJson(text, file) : parseYaml(text, file);
  if (Array.isArray(value) && value.length > 0) return value;
  throw new Refusal(`${file}: expected a list with at least one entry, such as [${example}]`);
}
