/** What a check declared with `session: true` can do beside a drive. */
export type SessionApi = Record<never, never>;

/** `ask` puts a request to the harness, which holds the session. */
export function sessionApi(_ask: (request: unknown) => Promise<unknown>): SessionApi {
  return {};
}
