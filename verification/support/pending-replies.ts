import type { Check } from "verify-ledger";

export const PENDING = "state/pending-replies";

/** What a request from the first mate starts with, before its token. */
export const MARK = "[fm-from-firstmate]\u2063";

/** The tokens of the requests whose answer is or was awaited. */
export function tokensIn({ exists, list }: Check): string[] {
  return exists(PENDING) ? list(PENDING).filter((name) => !name.startsWith(".")) : [];
}

/** Where a request stands: its phase, whether it is known to be delivered, and whether a note of an attempt is left. */
export function standingOf({ exists, read }: Check, token: string): string {
  if (!exists(`${PENDING}/${token}`)) return "no record";
  const record = read(`${PENDING}/${token}`);
  const delivery = /^delivered_epoch=\d+$/m.test(record) ? "delivered" : "undelivered";
  const attempt = exists(`${PENDING}/.delivery-confirmed-${token}`) ? ", attempted" : "";
  return `${/^phase=(.*)$/m.exec(record)?.[1]}, ${delivery}${attempt}`;
}
