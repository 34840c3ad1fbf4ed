import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A screen wraps and cuts a long key, so every piece of this length counts. */
const PIECE = 12;
const SHORTEST = 6;

/** Hides a login in text. The length stays, so that an archive stays readable. */
export function hideSecrets(text: string, secrets: readonly string[]): string {
  const pieces = new Set(secrets.filter(({ length }) => length >= SHORTEST).flatMap(piecesOf));
  const spans: [number, number][] = [];
  for (const piece of pieces)
    for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + 1)) spans.push([at, at + piece.length]);
  let hidden = "";
  for (const [from, to] of spans.sort(([a], [b]) => a - b))
    hidden = (hidden + text.slice(hidden.length, from)).padEnd(to, "*");
  return hidden + text.slice(hidden.length);
}

export function hideSecretsIn<T>(value: T, secrets: readonly string[]): T {
  if (secrets.length === 0) return value;
  return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "string" ? hideSecrets(item, secrets) : item));
}

export function hideSecretsBelow(dir: string, secrets: readonly string[]): void {
  if (secrets.length === 0) return;
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) hideSecretsBelow(path, secrets);
    if (entry.isFile()) writeFileSync(path, hideSecrets(readFileSync(path, "latin1"), secrets), "latin1");
  }
}

function piecesOf(secret: string): string[] {
  return Array.from({ length: Math.max(1, secret.length - PIECE + 1) }, (_, at) => secret.slice(at, at + PIECE));
}
