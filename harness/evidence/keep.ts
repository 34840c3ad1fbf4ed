import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { LIMITS, megabytes } from "../model/limits.ts";
import { codeOf, messageOf } from "../model/refusal.ts";
import { someOf } from "../model/words.ts";
import type { RunFolder } from "./folder.ts";
import { listEntries } from "./seal.ts";

export const TRANSCRIPT_FILE = "transcript.txt";

export interface Kept {
  names: string[];
  /** The text of the small ones, redacted. */
  texts?: Record<string, string>;
}

/** Takes each file that a check kept into the evidence, under `folder`. Whatever cannot be kept is named to `warn`. */
export async function keepFiles(
  from: string,
  evidence: RunFolder,
  folder: string,
  warn: (text: string) => void,
): Promise<Kept> {
  const { redactor } = evidence;
  const kept = new Set<string>();
  const texts = new Map<string, string>();
  let room = LIMITS.claimFilesBytes;
  const attempt = async (what: string, work: () => Promise<void>): Promise<void> =>
    work().catch((error) => warn(`${what} was not kept: ${codeOf(error) ?? messageOf(error)}`));
  await attempt("the folder VERIFY_KEEP", async () => {
    for (const [path, isFile] of listEntries(from)) {
      await attempt(path, async () => {
        // A link could lead to any file of the caller's, and evidence is made to be uploaded.
        if (!isFile) throw new Error("it is a link or a special file");
        if (statSync(join(from, path)).size > LIMITS.keptFileBytes)
          throw new Error(`it is over ${megabytes(LIMITS.keptFileBytes)}`);
        let name = redactor.text(path).replace(/[\p{Cc}\\]/gu, "_");
        while (name.split("/")[0] === TRANSCRIPT_FILE || kept.has(name)) name = `kept-${name}`;
        const dropped: string[] = [];
        const content = await redactor.bytes(readFileSync(join(from, path)), (member) => dropped.push(member));
        evidence.writeRedacted(`${folder}/${name}`, content);
        if (dropped.length > 0)
          warn(`${path} was kept without what cannot be searched for secrets: ${someOf(dropped)}`);
        kept.add(name);
        // A session's screens and listings are too many, and the page tells their story in its own way.
        const isShown =
          content.length <= Math.min(room, LIMITS.shownFileBytes) &&
          !content.includes(0) &&
          !/^(panes|records)\//.test(name);
        if (isShown) texts.set(name, Buffer.from(content).toString());
        if (isShown) room -= content.length + name.length;
      });
    }
  });
  return { names: [...kept].sort(), texts: texts.size > 0 ? Object.fromEntries(texts) : undefined };
}
