import type { WriteStream } from "node:tty";
import picocolors from "picocolors";
import { type FeatureResult, isFailure } from "../model/result.ts";
import { oneLine, plural } from "../model/words.ts";
import { duration, explainWithPlace, headline, problemsOf, rerunCommand, scriptRemarksOf } from "./summary.ts";
import type { RunView } from "./view.ts";

type Colours = ReturnType<typeof picocolors.createColors>;

export interface TerminalOptions {
  colour: boolean;
  /** How many features there are to run. */
  features: number;
  /** The flags that find the suite again. */
  where: readonly string[];
}

const REDRAW_MS = 250;

/** Results scroll by, and below them a few lines that are redrawn say what is running. */
export function terminalView(stream: WriteStream, { colour, features, where }: TerminalOptions): RunView {
  const paint = picocolors.createColors(colour);
  const running = new Map<string, number>();
  let [done, failed, drawn] = [0, 0, 0];

  const progress = (): string[] => {
    if (running.size === 0) return [];
    const lines = [...running].map(([name, since]) => `  ${Math.floor((performance.now() - since) / 1000)} s  ${name}`);
    const head = `running ${running.size}; ${done} of ${Math.max(features, done + running.size)} done${failed > 0 ? `, ${failed} failed` : ""}`;
    // A line that wraps, or scrolls off the top, could not be erased again.
    return [head, ...lines]
      .slice(0, Math.max((stream.rows || 24) - 2, 1))
      .map((line) => paint.cyan(line.slice(0, (stream.columns || 80) - 1)));
  };
  const show = (lines: readonly string[] = []): void => {
    const live = progress();
    const erase = drawn > 0 ? `\r\x1b[${drawn}A\x1b[J` : "";
    drawn = live.length;
    stream.write(erase + [...lines, ...live].map((line) => `${line}\n`).join(""));
  };
  const timer = setInterval(show, REDRAW_MS).unref();
  const remark = (line: string): string => {
    if (line.startsWith("warn - ")) return paint.yellow(line);
    if (/^# (gate missed|interrupted|not run)/.test(line)) return paint.red(line);
    return line.startsWith("# ") ? paint.dim(line) : line;
  };

  return {
    line: (text) => show([remark(text)]),
    started(name) {
      running.set(name, performance.now());
      show();
    },
    finished(result) {
      running.delete(result.name);
      done++;
      if (isFailure(result)) failed++;
      const lines = isFailure(result) ? inFull(result, paint, where) : [folded(result, paint)];
      show([...lines, ...warningsOf(result).map((text) => paint.yellow(`    warn - ${oneLine(text)}`))]);
    },
    end(result, closing) {
      clearInterval(timer);
      running.clear();
      const tone = { good: paint.green, mixed: paint.yellow, bad: paint.red }[headline(result).tone];
      show(closing.map((line) => (line.startsWith("verification: ") ? paint.bold(tone(line)) : remark(line))));
    },
  };
}

function folded({ name, skip, claims, grade, ms, attempts, reused }: FeatureResult, paint: Colours): string {
  if (skip) return `${paint.yellow("-")} ${name} ${paint.yellow("skipped")} ${paint.dim(oneLine(skip.reason))}`;
  const word = grade === "rehearsal" ? "rehearsed, which proves nothing" : "passed";
  const facts = [
    plural(claims.length, "claim"),
    ...(attempts ? [`${attempts.of} times`] : []),
    reused ? `reused from ${oneLine(reused)}` : duration(ms),
  ];
  return `${paint.green("✓")} ${name} ${paint.green(word)} ${paint.dim(facts.join(", "))}`;
}

function inFull(feature: FeatureResult, paint: Colours, where: readonly string[]): string[] {
  const block = (text: string): string[] =>
    text.trim() === ""
      ? []
      : text
          .trimEnd()
          .split("\n")
          .map((line) => `      ${paint.dim("│")} ${oneLine(line)}`);
  const faults = problemsOf(feature).filter(({ claim }) => !claim);
  const points = [...feature.claims.map((claim) => ({ ...claim, claim })), ...faults.map((f) => ({ ...f, ok: false }))];
  return [
    `${paint.red(paint.bold(`✗ ${feature.name} ${feature.outcome}`))} ${paint.dim(feature.reused ? `reused from ${oneLine(feature.reused)}` : duration(feature.ms))}`,
    ...points.flatMap((point) =>
      point.ok
        ? paint.dim(`    ok - ${oneLine(point.text)}`)
        : [paint.red(`    not ok - ${oneLine(point.text)}`), ...block(explainWithPlace(point, feature))],
    ),
    ...(feature.output.trim() === "" ? [] : ["    it printed:", ...block(feature.output)]),
    `    rerun: ${paint.bold(oneLine(rerunCommand(feature, where)))}`,
  ];
}

function warningsOf(feature: FeatureResult): string[] {
  return [...scriptRemarksOf(feature), ...feature.warnings];
}
