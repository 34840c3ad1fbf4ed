// The form in which output is compared with a snapshot or a Markdown page, and is written into one.
import type { SandboxPaths } from "../model/check.ts";
import { escapePattern } from "../model/words.ts";

/** Each path that differs from run to run, with the word that stands for it. */
export type Masks = Record<string, string>;

export function masksOf({ root, dir, home, userHome, tmp }: SandboxPaths): Masks {
  return { [root]: "<checkout>", [dir]: "<sandbox>", [home]: "<home>", [userHome]: "<user>", [tmp]: "<tmp>" };
}

export function maskPaths(text: string, masks: Masks): string {
  const paths = Object.keys(masks).sort((a, b) => b.length - a.length);
  // The end of a longer path is left alone, but a colour code or a flag may stand right before one.
  const start = "(?:(?<![\\w.-])|(?<=\\[[\\d;]{0,20}[mK]|\\s-[A-Za-z]))";
  const whole = new RegExp(`${start}(?:${paths.map(escapePattern).join("|")})(?![\\w-])`, "g");
  return text.replace(whole, (path) => masks[path] ?? path);
}

/** Without what editors add and drop: a byte order mark, the kind of line end, and blank space at the ends. */
export function storedLines(text: string): string[] {
  const body = text.replace(/^\uFEFF/, "").trimEnd();
  return body === "" ? [] : body.split("\n").map((line) => line.trimEnd().replace(/[^\P{Cc}\t]/gu, spelled));
}

function spelled(control: string): string {
  return `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`;
}
