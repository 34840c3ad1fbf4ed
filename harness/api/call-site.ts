import { fileURLToPath } from "node:url";
import { PACKAGE_ROOT } from "../model/package.ts";

export interface CallSite {
  file: string;
  line: number;
}

/** The innermost line of a check, or of its helpers, in an error's stack. */
export function callSiteOf(error: Error): CallSite | undefined {
  const frames = error.stack?.slice(String(error).length) ?? "";
  for (const [, place = "", line] of frames.matchAll(
    /^ +at (?:.*? \(|async )?((?:file:\/\/)?\/.*?)(?:\?[^?/]*)?:(\d+):\d+\)?$/gm,
  )) {
    const file = place.startsWith("file:") ? fileURLToPath(place) : place;
    if (!file.startsWith(`${PACKAGE_ROOT}/dist/`)) return { file, line: Number(line) };
  }
  return undefined;
}
