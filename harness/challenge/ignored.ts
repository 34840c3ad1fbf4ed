// What a product needs and git ignores, such as node_modules and .env.
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { ignoredEntries } from "../git/ignored.ts";
import type { Tree } from "../git/tree.ts";
import { LIMITS, megabytes } from "../model/limits.ts";
import { evidenceRoot } from "../model/paths.ts";
import { someOf } from "../model/words.ts";
import { isAmong } from "../suite/code.ts";
import { realPathOf } from "../usage/starts.ts";
import { carry, type Entry, walk } from "./carry.ts";

/** The ignored files of the user's tree, which private copies borrow. All paths are from `top`. */
export class IgnoredFiles {
  /** Those that would pass the limit. */
  readonly leftOut: string[] = [];
  readonly #content = new Map<string, Entry[]>();
  readonly #outputs = new Set<string>();

  private constructor(
    /** The folder that a private copy is a copy of. */
    readonly top: string,
    readonly names: readonly string[],
  ) {
    const ours = relative(top, realPathOf(evidenceRoot()) ?? evidenceRoot());
    const temp = relative(top, realPathOf(tmpdir()) ?? tmpdir()) || ".";
    const isOurs = (path: string): boolean =>
      isAmong([ours], path) || (dirname(path) === temp && /^verify-\w{6}$/.test(basename(path)));
    const measured = names.map((name) => ({ name, ...measure(walk(top, name, isOurs)) }));
    let share = 0;
    // The smallest first, so that one huge folder does not cost the product its .env.
    for (const one of measured.sort((a, b) => a.share - b.share)) {
      share += one.share;
      if (share > 1) this.leftOut.push(one.name);
      else if (one.entries.some(({ stat }) => !stat.isDirectory())) this.#content.set(one.name, one.entries);
    }
  }

  static async of({ root, repository, commit }: Tree): Promise<IgnoredFiles> {
    const top = repository && commit ? repository.top : root;
    // A copy of a plain folder lacks nothing else.
    const plain = ["node_modules"].filter((name) => existsSync(join(top, name)));
    return new IgnoredFiles(top, repository ? await ignoredEntries(top) : plain);
  }

  /** Those that a copy gets. */
  get lent(): string[] {
    return [...this.#content.keys()].filter((name) => !this.#outputs.has(name)).sort();
  }

  /** Takes the files that a build wrote for output, which no copy gets from now on. Says whether one would have. */
  noteOutput(written: readonly string[]): boolean {
    const before = this.#entries().length;
    for (const path of written) {
      const name = this.names.find((one) => isAmong([one], path));
      if (name === undefined) continue;
      // A tool that keeps its cache in `node_modules/.cache` has not made all of `node_modules`.
      const cache = /^.*?\/\.[^/]+(?=\/)/.exec(path.slice(name.length))?.[0] ?? "";
      this.#outputs.add(name + cache);
    }
    return this.#entries().length < before;
  }

  lendTo(copy: string): void {
    const { lent } = this;
    if (lent.length === 0) return;
    carry(this.top, copy, this.#entries(), { isAged: true });
    // An older commit may not ignore them yet, and the user's own rules are not in the copy.
    const rules = lent.map((name) => `/${name.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}\n`);
    mkdirSync(join(copy, ".git/info"), { recursive: true });
    appendFileSync(join(copy, ".git/info/exclude"), rules.join(""));
  }

  notes(): string[] {
    const { lent, leftOut } = this;
    const limit = `${megabytes(LIMITS.ignoredBytes)} or ${LIMITS.ignoredFiles} files`;
    return [
      ...(lent.length > 0 ? [`# ignored by git, and given to every copy: ${someOf(lent, 20)}`] : []),
      ...(leftOut.length > 0
        ? [`# ignored by git, and left out at the limit of ${limit}: ${someOf(leftOut, 20)}`]
        : []),
    ];
  }

  #entries(): Entry[] {
    const outputs = [...this.#outputs];
    return this.lent.flatMap((name) => this.#content.get(name) ?? []).filter(({ path }) => !isAmong(outputs, path));
  }
}

/** `share` is of the limit, and the walk ends once that is passed. */
function measure(found: Iterable<Entry>): { entries: Entry[]; share: number } {
  const entries: Entry[] = [];
  let [bytes, share] = [0, 0];
  for (const entry of found) {
    entries.push(entry);
    bytes += entry.stat.size;
    share = Math.max(bytes / LIMITS.ignoredBytes, entries.length / LIMITS.ignoredFiles);
    if (share > 1) break;
  }
  return { entries, share };
}
