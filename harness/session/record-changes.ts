// What changed in the files of a session between two looks, for its timeline.
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { structuredPatch } from "diff";
import { LIMITS } from "../model/limits.ts";
import type { RecordChange } from "../model/session.ts";
import { excerpt } from "../model/words.ts";

const MOST_FILES = 1000;
const LARGEST_FILE_BYTES = 64 * 1024;
const MOST_LINES_CHANGED = 500;
/** For the differences of a whole session. After that, only the files are named. */
const MOST_CHARACTERS = 1024 * 1024;

interface Seen {
  stamp: string;
  /** Absent for a file that is large, or no text. */
  text: string | undefined;
}

export class RecordWatcher {
  #files: Map<string, Seen>;
  #room = MOST_CHARACTERS;

  /** `roots` are the folders to look in, each with the name by which it is shown. */
  constructor(
    private readonly roots: ReadonlyMap<string, string>,
    private readonly redact: (text: string) => string,
  ) {
    this.#files = this.#look(new Map());
  }

  /** Since the last call. */
  changes(): RecordChange[] {
    const [before, now] = [this.#files, this.#look(this.#files)];
    this.#files = now;
    // Past the limit, which files were listed is a matter of chance.
    const isWhole = before.size < MOST_FILES && now.size < MOST_FILES;
    return [...new Set([...before.keys(), ...now.keys()])].sort().flatMap((path): RecordChange[] => {
      const [was, is] = [before.get(path), now.get(path)];
      if (was && is ? was === is || (is.text !== undefined && was.text === is.text) : !isWhole) return [];
      const kind = was && is ? "changed" : is ? "added" : "removed";
      const diff = is?.text !== undefined && this.#room > 0 ? diffOf(was?.text ?? "", is.text) : undefined;
      this.#room -= diff?.length ?? 0;
      return [{ path, kind, diff }];
    });
  }

  #look(known: ReadonlyMap<string, Seen>): Map<string, Seen> {
    const files = new Map<string, Seen>();
    for (const [root, shown] of this.roots) {
      const waiting = existsSync(root) ? [root] : [];
      for (const path of waiting) {
        if (files.size >= MOST_FILES) break;
        try {
          const stat = lstatSync(path);
          const names = stat.isDirectory()
            ? readdirSync(path).filter((name) => name !== ".git" && name !== "node_modules")
            : [];
          for (const name of names) waiting.push(join(path, name));
          if (!stat.isFile()) continue;
          const [name, stamp] = [join(shown, relative(root, path)), `${stat.ctimeMs} ${stat.size}`];
          const old = known.get(name);
          files.set(
            name,
            old?.stamp === stamp
              ? old
              : { stamp, text: stat.size > LARGEST_FILE_BYTES ? undefined : this.#textOf(path) },
          );
        } catch {
          // The agent removes files while we look.
        }
      }
    }
    return files;
  }

  #textOf(file: string): string | undefined {
    const text = readFileSync(file, "utf8");
    return text.includes("\0") ? undefined : this.redact(text);
  }
}

function diffOf(before: string, after: string): string | undefined {
  const patch = structuredPatch("", "", before, after, "", "", { context: 1, maxEditLength: MOST_LINES_CHANGED });
  const hunks = patch?.hunks.map(({ lines }) => lines.filter((line) => !line.startsWith("\\")).join("\n"));
  return hunks && excerpt(hunks.join("\n...\n"), LIMITS.excerptCharacters);
}
