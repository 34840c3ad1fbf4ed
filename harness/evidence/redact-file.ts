import { deflateSync, gunzipSync, gzipSync, inflateSync } from "node:zlib";
import { LIMITS, megabytes } from "../model/limits.ts";
import type { Hiding } from "./redact-tar.ts";

const DEEPEST = 4;
/** zip, xz, bzip2, zstd, 7z, lz4, rar, and git's packs and bundles. */
const OPAQUE =
  /^(?:504b0304|fd377a585a00|425a683[1-9]3141|28b52ffd|377abcaf271c|04224d18|526172211a07|5041434b0000|2320763[23]206769742062756e)/;
const UNPACKING = { maxOutputLength: LIMITS.keptFileBytes };

/** Redacts a file, and what is packed in it. Throws when it cannot look inside. */
export async function redactFile(bytes: Buffer, hiding: Hiding, depth = 0): Promise<Buffer> {
  const magic = bytes.toString("hex", 0, 16);
  const inner = (content: Buffer): Promise<Buffer> => redactFile(content, hiding, depth + 1);
  if (depth > DEEPEST) throw new Error("it is packed too deep to be searched for secrets");
  if (OPAQUE.test(magic))
    throw new Error("it is compressed in a way that cannot be searched for secrets; keep a .tar or .tgz");
  if (magic.startsWith("1f8b08")) return gzipSync(await inner(gunzip(bytes)));
  if (bytes.toString("latin1", 257, 262) === "ustar" && bytes.subarray(0, 257).includes(0))
    return (await import("./redact-tar.ts")).redactTar(bytes, hiding, inner);

  // A loose object of git's.
  const inflated = /^78(?:01|5e|9c|da)/.test(magic) ? inflate(bytes) : undefined;
  if (inflated) {
    const clean = await inner(inflated);
    return clean.equals(inflated) ? bytes : deflateSync(clean);
  }
  // In a binary file every offset stays where it was.
  const mask = bytes.includes(0) ? (length: number) => "*".repeat(length) : undefined;
  const text = bytes.toString("latin1");
  const clean = hiding.hide(text, mask);
  return clean === text ? bytes : Buffer.from(clean, "latin1");
}

function gunzip(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, UNPACKING);
  } catch {
    throw new Error(`it is damaged, or unpacks to over ${megabytes(LIMITS.keptFileBytes)}`);
  }
}

function inflate(bytes: Buffer): Buffer | undefined {
  try {
    return inflateSync(bytes, UNPACKING);
  } catch (error) {
    if (error instanceof RangeError) throw new Error(`it unpacks to over ${megabytes(LIMITS.keptFileBytes)}`);
    // Plain text can start with the same two bytes.
    return undefined;
  }
}
