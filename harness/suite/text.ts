import { readFileSync, statSync } from "node:fs";
import { LIMITS, overLimit } from "../model/limits.ts";
import { codeOf, messageOf, Refusal } from "../model/refusal.ts";

/** Reads a user's file as strict UTF-8. A byte order mark is dropped, unless the file will be written back. */
export function readText(file: string, { keepMark = false, most = LIMITS.fileBytes } = {}): string {
  const bytes = readBytes(file, most);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepMark }).decode(bytes);
  } catch {
    const line = bytes
      .toString()
      .split("\uFFFD", 1)[0]
      ?.split(/\r\n?|\n/).length;
    throw new Refusal(`${file}:${line}: this is not UTF-8 text; save the file as UTF-8`);
  }
}

export function readBytes(file: string, most: number = LIMITS.fileBytes): Buffer {
  try {
    const stat = statSync(file);
    // Reading a pipe or a device could wait for ever.
    if (!stat.isFile()) throw new Error("it is not a file");
    if (stat.size > most) throw new Error(overLimit(most));
    return readFileSync(file);
  } catch (error) {
    throw new Refusal(
      `cannot read ${file}: ${codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)}`,
    );
  }
}
