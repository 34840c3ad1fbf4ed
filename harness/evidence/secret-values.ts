import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";

/** Hiding anything shorter would leave little of the evidence. */
export const SHORTEST_SECRET = 6;

const SECRET_NAME =
  /TOKEN(?!IZ)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|AUTHORIZATION|(?:API|ACCESS|PRIVATE)_?KEY|(?:^|_)(?:KEY|PASS|PAT|AUTH|JWT|BEARER|DSN|WEBHOOK)(?:_|$)|_PWD$/i;
/** These say where or how a secret is kept, or count a model's tokens. */
const ONLY_LOOKS_SECRET =
  /_(?:FILE|PATH|DIR|SOCK|HELPER|STORE|TYPE|METHOD|MODE|NAME)$|^GIT_CONFIG_KEY_|MAX_\w*TOKENS$/i;
const COMMON_VALUE = /^(?:default|enabled?|disabled?|always|undefined|required|optional|production|development)$/i;

/** The values of the caller's secret-looking variables and of those that are passed on. */
export function secretValues(env: NodeJS.ProcessEnv, passed: readonly string[]): string[] {
  const values: string[] = [];
  for (const [name, value = ""] of Object.entries(env)) {
    const isSecret =
      SECRET_NAME.test(name) && !ONLY_LOOKS_SECRET.test(name) && !(isAbsolute(value) && existsSync(value));
    if (passed.includes(name)) values.push(value);
    else if (isSecret) values.push(value, ...partsOf(value));
    const password = /:\/\/[^\s/:@]*:([^\s/]+)@/.exec(value)?.[1];
    if (password) values.push(password);
  }
  // Line by line, since a transcript and a diff put something in front of each.
  const lines = values.flatMap((value) => value.split(/[\r\n]+/)).map((line) => line.trim());
  return [...new Set(lines)].filter((line) => line.length >= SHORTEST_SECRET && !COMMON_VALUE.test(line));
}

/** The credential of `Bearer ...`, and each long value of a cookie. */
function partsOf(value: string): string[] {
  return value.match(/(?<=^(?:Bearer|Basic|token) )\S+|(?<=(?:^|; ?)[\w.-]{1,64}=)[^;\s]{12,}/gi) ?? [];
}
