import jsTokens from "js-tokens";
import { sha256 } from "../evidence/seal.ts";
import type { Reading, Reference } from "./reading.ts";
import { emptyReading, pathsInProse } from "./reading.ts";
import { readShell } from "./shell-reading.ts";

export interface TextKind {
  language: "shell" | "javascript" | "other";
  /** It is the suite's own, and not the product's. */
  isCheck: boolean;
}

const SHELLS = /^#!.*\b(?:ba|da|k|z)?sh\b/;
/** What the usual languages start a program with, and what they give it an environment of its own with. */
const STARTERS = ["child_process", "execa", "subprocess", "spawn", "system", "execve", "Bun", "Deno"];
const ENVIRONMENTS = ["env", "ENV", "execve", "unsetenv_others", "BASH_ENV"];
const LISTERS = ["listdir", "iterdir", "scandir", "walk", "glob", "rglob", "globSync", "readdir", "readdirSync"];

const readings = new Map<string, Reading>();

/** Reads a text once, however many files and checks have it. */
export function readingOf(text: string, kind: TextKind): Reading {
  const key = `${kind.language} ${kind.isCheck} ${sha256(text)}`;
  const reading =
    readings.get(key) ?? (kind.language === "shell" ? readShell(text, kind.isCheck) : readWords(text, kind));
  readings.set(key, reading);
  return reading;
}

export function languageOf(file: string, text: string): TextKind["language"] {
  if (/\.[cm]?[jt]s$/.test(file) || /^#!.*\bnode\b/.test(text)) return "javascript";
  // bats has a syntax of its own.
  if (file.endsWith(".bats")) return "other";
  const isShell = text.startsWith("#!") ? SHELLS.test(text) : /\.(?:sh|bash|zsh)$|\/[^./]+$/.test(file);
  return isShell ? "shell" : "other";
}

/** Of a language that we do not parse, only the words are known. Each may be a file or a folder that it reads. */
function readWords(source: string, { language, isCheck }: TextKind): Reading {
  const text = language === "javascript" ? withoutComments(source) : source.replace(/^#!.*/, "");
  const words = new Set(text.match(/\w+/g));
  const hasAny = (names: readonly string[]): boolean => names.some((name) => words.has(name));
  // What a TypeScript check runs and reads is noted as it happens, unless it starts programs by itself.
  if (isCheck && language === "javascript") {
    const paths = pathsInProse(text).flatMap((path) =>
      isImport(path) ? [path, `${path.replace(/\.js$/, "")}.ts`] : path,
    );
    const references = paths.map((path): Reference => ({ word: [path], use: "read", mayRun: isImport(path) }));
    return { ...emptyReading(), references, hidesAll: hasAny(["child_process", "execa", "worker_threads"]) };
  }
  const quoted = text.match(/(?<=["'`])[\p{L}\p{N}_-]+(?=["'`])/gu) ?? [];
  const references = [...new Set([...pathsInProse(text), ...quoted])].map(
    (path): Reference => ({ word: [path], use: "walk", mayRun: true }),
  );
  // A program that lists a folder, and knows where it lies itself, may read whatever lies beside it.
  if (hasAny(LISTERS) && /__file__|__dir|import\.meta/.test(text))
    references.push({ word: [{ folderOf: [{ variable: "BASH_SOURCE" }] }], use: "walk" });
  const sets = (name: string): boolean => new RegExp(`(?<![.\\w])${name}\\b`).test(text);
  return { ...emptyReading(), references, hidesAll: hasAny(STARTERS) && ENVIRONMENTS.some(sets) };
}

function isImport(path: string): boolean {
  return /^\.\.?\//.test(path);
}

function withoutComments(source: string): string {
  const tokens = [...jsTokens(source)].filter(({ type }) => !type.endsWith("Comment"));
  return tokens.map(({ value }) => value).join("");
}
