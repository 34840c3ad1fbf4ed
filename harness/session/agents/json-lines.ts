import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";

/** Follows files of JSON lines that another program appends to. Each call hands over the lines that are new. */
export function followJsonLines<Line>(files: () => string[], onLine: (line: Line, file: string) => void): () => void {
  const offsets = new Map<string, number>();
  return () => {
    for (const file of files().filter((path) => existsSync(path))) {
      const offset = offsets.get(file) ?? 0;
      const added = readFrom(file, offset);
      // The last line may still be on its way.
      const whole = added.subarray(0, added.lastIndexOf("\n") + 1);
      offsets.set(file, offset + whole.length);
      for (const text of whole.toString().split("\n")) {
        const line = jsonOrNothing<Line>(text);
        if (line) onLine(line, file);
      }
    }
  };
}

export function jsonLinesBelow(dir: string): string[] {
  if (!existsSync(dir)) return [];
  const names = readdirSync(dir, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(dir, name));
}

/** For another program's files, which may be absent or half written. */
export function jsonOrNothing<T>(text: string | undefined): T | undefined {
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

function readFrom(file: string, offset: number): Buffer {
  const fd = openSync(file, "r");
  try {
    const buffer = Buffer.allocUnsafe(Math.max(0, fstatSync(fd).size - offset));
    return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, offset));
  } finally {
    closeSync(fd);
  }
}
