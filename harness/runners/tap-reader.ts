import { inspect } from "node:util";
import type { Result } from "tap-parser";
import { Parser } from "tap-parser";
import { LIMITS } from "../model/limits.ts";

/** A test at a leaf. `dashless` is written `ok 1 adds`, as a product's own output could be too. */
export type TapPoint =
  | { type: "point"; ok: boolean; name: string; parents: string[]; detail?: string }
  | { type: "skipped point"; text: string };

export type TapEvent =
  | TapPoint
  /** At the end of a document. `points` counts its tests at the top level. */
  | { type: "plan"; count: number | undefined; points: number }
  | { type: "bail"; reason: string }
  /** In a document that gives its version, so whatever it quotes is no claim. */
  | { type: "comment"; line: string }
  /** A line that turned out to be no TAP. */
  | { type: "other"; line: string };

const POINT = /^(not )?ok (\d+)(?= |$)( - )?/;
const PLAN = /^1\.\.(\d+)(?:\s+#.*)?$/;
const OPENERS = /^(TAP version \d+$|(?: {4})*# Subtest\b|(?: {4})+(?:not )?ok \d)/;
const BATS_TIME = /\] in \d+(ms|sec)$/;
const MOST_BLOCK_CHARACTERS = 256 * 1024;

/** Picks the TAP documents out of a check's output, and has node-tap's parser read each. */
export class TapReader {
  #document: TapDocument | undefined;

  /** With `isAllTap` the output is known to be a test runner's, so every test counts and needs a plan. */
  constructor(
    private readonly onEvent: (event: TapEvent) => void,
    private readonly options: { isAllTap?: boolean } = {},
  ) {}

  get isOpen(): boolean {
    return this.#document !== undefined;
  }

  /** False for a line that is no TAP. The plain `ok - TEXT`, without a number, never is. */
  take(line: string): boolean {
    const [point, plan] = [POINT.exec(line), PLAN.exec(line)];
    const open = this.#document;
    if (!point && !plan && !OPENERS.test(line)) return open?.takeInner(line) ?? false;
    const startsAnother =
      line.startsWith("TAP version") ||
      (plan ? open?.hasPlan : open?.isComplete || (point?.[2] === "1" && open?.hasPlan && open.points > 0));
    if (startsAnother) this.end();
    this.#document ??= new TapDocument(this.onEvent, Boolean(this.options.isAllTap));
    return this.#document.takeOwn(line, point);
  }

  /** Hands over the last point, which the parser holds back in case a YAML block follows. */
  flush(): void {
    this.#document?.flush();
  }

  end(): void {
    this.#document?.end();
    this.#document = undefined;
  }
}

class TapDocument {
  points = 0;
  readonly #parser = new Parser();
  readonly #top: Level;
  #plan: number | undefined;
  #hasVersion = false;
  #endsInPlan = false;
  #isNested = false;
  #blockSize = 0;
  #isDashless = false;
  /** Passes such as `ok 200 OK`, which are text unless a plan shows them to be TAP. */
  #doubtful: TapPoint[] = [];

  constructor(
    private readonly onEvent: (event: TapEvent) => void,
    private readonly isAllTap: boolean,
  ) {
    const onComment = (line: string): void => onEvent({ type: this.#hasVersion ? "comment" : "other", line });
    this.#top = watch(this.#parser, onComment, (points) => {
      const isSure = isAllTap || !this.#isDashless || this.#hasVersion || this.hasPlan;
      for (const point of points) {
        if (isSure || (point.type === "point" && !point.ok)) onEvent(point);
        else if (this.#doubtful.length <= LIMITS.claimsPerCheck) this.#doubtful.push(point);
      }
    });
    this.#parser.on("extra", (text: string) => {
      for (const line of text.split("\n").slice(0, -1)) onEvent({ type: "other", line });
    });
    this.#parser.on("bailout", (reason: string) => onEvent({ type: "bail", reason }));
  }

  get hasPlan(): boolean {
    return this.#plan !== undefined;
  }

  get isComplete(): boolean {
    return this.#endsInPlan;
  }

  takeOwn(line: string, point: RegExpExecArray | null): boolean {
    if (line.startsWith(" ")) return this.takeInner(line);
    const plan = PLAN.exec(line);
    this.#hasVersion ||= line.startsWith("TAP version");
    this.#parse(line);
    if (point) {
      this.points++;
      this.#isDashless = point[3] === undefined;
    } else if (plan) {
      this.#plan = Number(plan[1]);
      this.#endsInPlan = this.points > 0 || this.#plan === 0;
      for (const held of this.#doubtful.splice(0)) this.onEvent(held);
      const reason = this.#plan === 0 ? /#\s*skip\S*\s*(.*)/i.exec(line)?.[1] : undefined;
      if (reason !== undefined) this.onEvent({ type: "skipped point", text: reason });
    }
    this.#isNested = false;
    this.#blockSize = 0;
    return true;
  }

  /** A subtest, or a YAML block. Past the limits it is plain text, in which a failure still counts. */
  takeInner(line: string): boolean {
    const indent = line.length - line.trimStart().length;
    const isComment = this.#hasVersion && !this.isComplete && line.startsWith("# ");
    if (isComment) {
      this.onEvent({ type: "comment", line });
      return true;
    }
    if (line !== "}" && (indent < 2 || indent > 4 * LIMITS.nesting)) return false;
    this.#blockSize = POINT.test(line.slice(indent)) ? 0 : this.#blockSize + line.length;
    if (this.#blockSize > MOST_BLOCK_CHARACTERS) return false;
    this.#isNested = true;
    this.#parse(line);
    return true;
  }

  flush(): void {
    if (!this.#isNested) this.#parser.emitResult();
  }

  end(): void {
    this.#parser.end();
    // A subtest that nothing closed was cut short: its failures count, and its passes do not.
    for (const point of this.#top.unclosed()) if (point.type === "point" && !point.ok) this.onEvent(point);
    for (const held of this.#doubtful)
      this.onEvent(held.type === "point" ? { type: "other", line: `ok ${held.name}` } : held);
    if (this.hasPlan || this.#hasVersion || this.isAllTap)
      this.onEvent({ type: "plan", count: this.#plan, points: this.points });
  }

  /** Only a proper `# TODO` or `# SKIP` excuses a failure. The parser would also take `#todo` or `# skip` in a test's name. */
  #parse(line: string): void {
    const isFailure = line.trimStart().startsWith("not ok ");
    this.#parser.parse(`${isFailure ? line.replace(/(?<!\\)#(?! +(TODO\b|SKIP\b|time=))/g, "\\#") : line}\n`);
  }
}

interface Level {
  unclosed(): TapPoint[];
}

/** Calls back with the leaves of each test of this level, as it ends. */
function watch(parser: Parser, onComment: (line: string) => void, onTest: (leaves: TapPoint[]) => void): Level {
  let inner: { leaves: TapPoint[]; level: Level } | undefined;
  const collected = (): TapPoint[] => (inner ? [...inner.leaves, ...inner.level.unclosed()] : []);
  parser.on("child", (child: Parser) => {
    const leaves = collected().filter((point) => point.type === "point" && !point.ok);
    const level = watch(child, onComment, (more) => {
      for (const point of more) leaves.push(point);
    });
    inner = { leaves, level };
  });
  parser.on("comment", (line: string) => {
    if (!line.startsWith("# Subtest") && !line.startsWith("# test count")) onComment(line.trimEnd());
  });
  parser.on("assert", (result: Result) => {
    onTest(leavesOf(result, inner && collected()));
    inner = undefined;
  });
  return { unclosed: collected };
}

function leavesOf({ ok, name, id, skip, todo, diag, time }: Result, inner: TapPoint[] | undefined): TapPoint[] {
  const why = skip || todo;
  const text = `${name}${why ? ` # ${skip ? "SKIP" : "TODO"}${why === true ? "" : ` ${why}`}` : ""}`.trim();
  // node:test writes a `describe` without tests as a point of its own.
  // It does the same for a file that ran none, under the file's name.
  const isFile = time !== null && /^(\/.*|\S+)\.[cm]?[jt]s$/.test(name);
  const isEmptyGroup = ok && (inner ? inner.length === 0 : diag?.type === "suite" || isFile);
  if (why || isEmptyGroup) return [{ type: "skipped point", text: why ? text : `${name} holds no test` }];
  const leaves = (inner ?? []).map((leaf) =>
    leaf.type === "point" ? { ...leaf, parents: [...leaf.parents, name] } : leaf,
  );
  if (inner && (ok || leaves.some((leaf) => leaf.type === "point" && !leaf.ok))) return leaves;
  const facts = Object.entries(ok ? {} : (diag ?? {})).filter(([key]) => key !== "stack");
  const detail = facts
    .map(([key, value]) => `${key}: ${typeof value === "string" ? value : inspect(value)}`)
    .join("\n");
  return [
    ...leaves,
    { type: "point", ok, name: name.replace(BATS_TIME, "]") || `test ${id}`, parents: [], detail: detail || undefined },
  ];
}
