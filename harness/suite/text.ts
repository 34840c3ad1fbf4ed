import { readFileSync, statSync } from "node:fs";
import { LIMITS, megabytes } from "../model/limits.ts";
import { codeOf, messageOf, Refusal } from "../model/refusal.ts";

/** Reads a user's file as strict UTF-8. A byte order mark is dropped, unless the file will be written back. */
export function readText(file: string, { keepMark = false } = {}): string {
  const bytes = readBytes(file);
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

export function readBytes(file: string): Buffer {
  try {
    const stat = statSync(file);
    // Reading a pipe or a device could wait for ever.
    if (!stat.isFile()) throw new Error("it is not a file");
    if (stat.size > LIMITS.fileBytes) throw new Error(`it is over the limit of ${megabytes(LIMITS.fileBytes)}`);
    return readFileSync(file);
  } catch (error) {
    throw new Refusal(
      `cannot read ${file}: ${codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)}`,
    );
  }
}
