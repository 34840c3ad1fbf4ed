import { readFileSync } from "node:fs";
import { relative } from "node:path";
import jsTokens from "js-tokens";
import type { CheckEvent } from "../model/check.ts";
import { placeOf } from "../model/lost.ts";
import type { CallSite } from "./call-site.ts";
import { unwatched } from "./file-use.ts";
import { AssertionLost } from "./stops.ts";

const AWAIT_IT = "await that work: write `for (... of ...)` in place of forEach(async ...)";

/** Keeps where a TypeScript check makes its claims, and whether it still waits for them. */
export class ClaimBook {
  hasFailure = false;
  readonly #lines = new Set<number>();
  readonly #places: Record<string, string> = {};
  #count = 0;
  #isAwaited = false;

  constructor(
    private readonly file: string,
    private readonly configDir: string,
    private readonly emit: (event: CheckEvent) => void,
  ) {}

  /** Runs the check's function, or a deferred step. A claim that begins at any other time comes too late to count on. */
  async whileAwaited(work: () => unknown): Promise<unknown> {
    this.#isAwaited = true;
    try {
      return await work();
    } finally {
      this.#isAwaited = false;
    }
  }

  readonly begin = (site: CallSite | undefined): string => {
    const id = String(++this.#count);
    if (site) this.#places[id] = placeOf(this.#shown(site));
    if (site?.file === this.file) this.#lines.add(site.line);
    if (!this.#isAwaited) this.#late.push({ site, id });
    return id;
  };

  readonly #late: { site: CallSite | undefined; id: string }[] = [];

  readonly lose = ({ problem, cure }: AssertionLost, site: CallSite | undefined, spoils?: string): void =>
    this.emit({ type: "lost", lost: { ...this.#shown(site), problem, cure }, spoils });

  /** With `isWaiting`, a timer of the check is still to fire, and a claim that was never reached may wait on it. */
  close(isWaiting: boolean): void {
    this.emit({ type: "places", places: this.#places });
    for (const { site, id } of this.#late)
      this.lose(new AssertionLost("this claim began after the check had ended", AWAIT_IT), site, id);
    const line = isWaiting ? readClaims(this.file).lines.find((one) => !this.#lines.has(one)) : undefined;
    if (line !== undefined)
      this.lose(new AssertionLost("the check ended while this claim was still to come", AWAIT_IT), {
        file: this.file,
        line,
      });
  }

  /** In a check without a branch, only an empty loop or a function that is never called leaves a claim out. */
  warnOfUnreached(): void {
    const { lines, hasBranch } = readClaims(this.file);
    for (const line of hasBranch ? [] : lines.filter((one) => !this.#lines.has(one))) {
      const place = placeOf(this.#shown({ file: this.file, line }));
      this.emit({
        type: "warning",
        text: `${place}: this claim was never made; is its loop empty, or its function never called?`,
      });
    }
  }

  #shown(site: CallSite | undefined): { file: string; line?: number } {
    return { file: relative(this.configDir, site?.file ?? this.file), line: site?.line };
  }
}

const BRANCHES = new Set(["if", "switch", "catch", "?", "&&", "||", "??", "return", "continue", "break"]);

function readClaims(file: string): { lines: number[]; hasBranch: boolean } {
  const lines: number[] = [];
  let [line, last, hasBranch] = [1, "", false];
  for (const { value } of jsTokens(unwatched(() => readFileSync(file, "utf8")))) {
    if (value === "(" && last === "claim") lines.push(line);
    line += value.split("\n").length - 1;
    last = value;
    hasBranch ||= BRANCHES.has(value);
  }
  return { lines, hasBranch };
}
