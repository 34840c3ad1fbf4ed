import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";

const KEPT_BYTES = 1024 * 1024;

/** The text of a file that may be huge, with its middle left out if it is. */
export function endsOf(file: string): string {
  if (!existsSync(file)) return "";
  const descriptor = openSync(file, "r");
  const { size } = fstatSync(descriptor);
  const read = (from: number, bytes: number): string => {
    const buffer = Buffer.alloc(bytes);
    return buffer.toString("utf8", 0, readSync(descriptor, buffer, 0, bytes, from));
  };
  try {
    if (size <= 2 * KEPT_BYTES) return read(0, size);
    // Cut at line ends, so that no part of a secret outlives redaction.
    const [head, tail] = [read(0, KEPT_BYTES), read(size - KEPT_BYTES, KEPT_BYTES)];
    const [lastEnd, firstEnd] = [head.lastIndexOf("\n"), tail.indexOf("\n")];
    return `${head.slice(0, lastEnd + 1)}[the middle is left out]${firstEnd < 0 ? "\n" : tail.slice(firstEnd)}`;
  } finally {
    closeSync(descriptor);
  }
}
