import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A screen wraps and cuts a long key, so every piece of this length counts. */
const PIECE = 12;
const LONG_WORD = /[!-~]{12,}/g;
const SHORTEST = 6;

/** Hides a login in text. The length stays, so that an archive stays readable. */
export function hideSecrets(text: string, secrets: readonly string[]): string {
  let hidden = text;
  const pieces = new Set(secrets.flatMap(piecesOf));
  for (const secret of secrets)
    if (secret.length >= SHORTEST) hidden = hidden.replaceAll(secret, "*".repeat(secret.length));
  return hidden.replace(LONG_WORD, (word) => {
    let shown = "";
    for (let at = 0; at + PIECE <= word.length; at++)
      if (pieces.has(word.slice(at, at + PIECE)))
        shown = (shown + word.slice(shown.length, at)).padEnd(at + PIECE, "*");
    return shown + word.slice(shown.length);
  });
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
    const text = entry.isFile() ? readFileSync(path, "latin1") : "";
    const hidden = hideSecrets(text, secrets);
    if (hidden !== text) writeFileSync(path, hidden, "latin1");
  }
}

function piecesOf(secret: string): string[] {
  return Array.from({ length: secret.length - PIECE + 1 }, (_, at) => secret.slice(at, at + PIECE));
}
