import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { globSync } from "tinyglobby";
import { listedFiles } from "../git/listed.ts";
import { messageOf, Refusal } from "../model/refusal.ts";
import { readJson } from "../suite/json.ts";
import { readText } from "../suite/text.ts";

const LARGEST_SOURCE_BYTES = 2 * 1024 * 1024;
/** Other people's code, and the samples that tests feed on. */
const FOREIGN =
  /(?:^|\/)(?:\.[^/]*|node_modules|vendor|third[_-]party|site-packages|_*fixtures?_*|testdata|examples?|bats(?:-[a-z]+)?\/test)\//;

export type Fields = Record<string, unknown>;

/** A checkout, as `init` looks at it. Every path is from its root. */
export class Product {
  /** Its own files: none that git ignores. */
  readonly files: string[];
  /** A folder of the suite that git ignores, for what a build makes. */
  readonly buildDir: string;
  readonly #texts = new Map<string, string>();

  constructor(
    readonly root: string,
    suite: string,
  ) {
    const listed = listedFiles(root, []);
    const all = listed.length > 0 ? listed : globSync("**", { cwd: root, ignore: ["**/node_modules", "target"] });
    this.files = all.filter((file) => !FOREIGN.test(file)).sort();
    this.buildDir = join(suite, ".build");
  }

  has(path: string): boolean {
    return existsSync(join(this.root, path));
  }

  matching(pattern: RegExp): string[] {
    return this.files.filter((file) => pattern.test(file));
  }

  isExecutable(path: string): boolean {
    const stat = this.has(path) ? statSync(join(this.root, path)) : undefined;
    return stat?.isFile() === true && (stat.mode & 0o111) !== 0;
  }

  /** Empty for what is missing, huge or no text. */
  text(path: string): string {
    if (!this.#texts.has(path)) this.#texts.set(path, textOf(join(this.root, path)));
    return this.#texts.get(path) ?? "";
  }

  /** What follows `#!` on its first line. */
  interpreter(path: string): string | undefined {
    return /^#!(.*)/.exec(this.text(path))?.[1]?.trim();
  }

  /** A JSON or TOML manifest, which is empty where there is none. One that is malformed is refused. */
  manifest(path: string): Fields {
    if (!this.has(path)) return {};
    const file = join(this.root, path);
    if (path.endsWith(".json")) return fieldsOf(readJson(file));
    const text = readText(file);
    try {
      return parseToml(text);
    } catch (error) {
      const { line = 1 } = error as { line?: number };
      throw new Refusal(`${file}:${line}: ${messageOf(error).split("\n", 1)[0]}`);
    }
  }
}

function textOf(file: string): string {
  try {
    return readText(file, { most: LARGEST_SOURCE_BYTES }).replaceAll("\r\n", "\n");
  } catch {
    return "";
  }
}

/** The table at these keys of a manifest. Anything else is an empty one. */
export function fieldsOf(value: unknown, ...keys: string[]): Fields {
  const fields = typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {};
  const [key, ...rest] = keys;
  return key === undefined ? fields : fieldsOf(fields[key], ...rest);
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}
