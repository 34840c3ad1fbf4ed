/** Takes secrets out of what becomes evidence. */
export interface Redactor {
  text(text: string): Promise<string>;
  /** For a kept file, which may be binary. */
  bytes(bytes: Buffer): Promise<Buffer>;
}

const SECRET_NAME = /TOKEN|SECRET|PASSWORD|CREDENTIAL|COOKIE|AUTHORIZATION|API_?KEY/i;
const SHORTEST_SECRET = 6;

export function makeRedactor(passed: readonly string[]): Redactor {
  const secrets = Object.entries(process.env).flatMap(([name, value = ""]) =>
    (SECRET_NAME.test(name) || passed.includes(name)) && value.length >= SHORTEST_SECRET ? value : [],
  );
  const text = async (clear: string): Promise<string> =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), clear);
  return { text, bytes: async (bytes) => Buffer.from(await text(bytes.toString("latin1")), "latin1") };
}
