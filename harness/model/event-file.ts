// How the assisting program's events reach the harness: in a file, one a line.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { CheckEvent } from "./check.ts";

export function leaveEvents(file: string, events: readonly CheckEvent[]): void {
  appendFileSync(file, events.map((event) => `${JSON.stringify(event)}\n`).join(""));
}

export function* readEvents(file: string): Generator<CheckEvent> {
  if (!existsSync(file)) return;
  for (const line of readFileSync(file, "utf8").split("\n").slice(0, -1)) yield JSON.parse(line);
}
