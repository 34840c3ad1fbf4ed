import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";

/** Follows files that another program appends to. Each call hands over the whole lines that are new. */
export function followLines(files: () => string[], onLine: (line: string, file: string) => void): () => void {
  const places = new Map<string, { offset: number; begun: Buffer[] }>();
  return () => {
    for (const file of files().filter((path) => existsSync(path))) {
      const place = places.get(file) ?? { offset: 0, begun: [] };
      places.set(file, place);
      const added = readFrom(file, place.offset);
      place.offset += added.length;
      // The last line may still be on its way.
      const end = added.lastIndexOf("\n") + 1;
      const whole = end > 0 ? Buffer.concat([...place.begun.splice(0), added.subarray(0, end)]) : "";
      if (end < added.length) place.begun.push(added.subarray(end));
      for (const line of whole.toString().split("\n")) onLine(line, file);
    }
  };
}

/** A line that was cut short is passed over. */
export function followJsonLines<Line>(files: () => string[], onLine: (line: Line, file: string) => void): () => void {
  return followLines(files, (text, file) => {
    const line = jsonOrNothing<Line>(text);
    if (typeof line === "object" && line !== null) onLine(line, file);
  });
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
