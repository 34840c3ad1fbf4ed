/** Which commands of the product's bash ran. Paths are from the checkout. */
export interface Coverage {
  files: Record<string, MeasuredFile>;
  /** The scripts of which nothing can be said, each with the reason. They are in no count. */
  notMeasurable: Record<string, string>;
}

export interface MeasuredFile {
  commands: number;
  ran: number;
  /** Those of `commands` of which it could not be told whether they ran. */
  notMeasurable: number;
  /** Why more may have run than was seen. */
  doubt?: string;
  /** Its name after `bin:`, if it is an entry point. */
  entryPoint?: string;
  /** Its text. A line that holds a secret is blotted out, to the same length. */
  source: string;
  /** Where each command is in `source`, as `start-end`, with spaces between them. */
  spans: string;
  /** One mark for each command. */
  marks: string;
}

export const MARKS = { ran: "r", "did not run": "-", "not measurable": "?" } as const;
export type CommandState = keyof typeof MARKS;

export interface MeasuredCommand {
  start: number;
  end: number;
  line: number;
  lastLine: number;
  state: CommandState;
}

export function commandsOf({ source, spans, marks }: MeasuredFile): MeasuredCommand[] {
  const states = new Map(Object.entries(MARKS).map(([state, mark]) => [mark as string, state as CommandState]));
  const breaksIn = (from: number, to: number): number => source.slice(from, to).split("\n").length - 1;
  let [line, counted] = [1, 0];
  return (spans === "" ? [] : spans.split(" ")).map((span, index) => {
    const [start = 0, end = 0] = span.split("-").map(Number);
    line += breaksIn(counted, start);
    counted = start;
    return {
      start,
      end,
      line,
      lastLine: line + breaksIn(start, end),
      state: states.get(marks[index] ?? "") ?? "not measurable",
    };
  });
}

export function countMarks(marks: string): Pick<MeasuredFile, "commands" | "ran" | "notMeasurable" | "marks"> {
  const count = (mark: string): number => marks.split(mark).length - 1;
  return { commands: marks.length, ran: count(MARKS.ran), notMeasurable: count(MARKS["not measurable"]), marks };
}

export function totalOf({ files }: Coverage): Pick<MeasuredFile, "commands" | "ran" | "notMeasurable"> {
  const sum = (key: "commands" | "ran" | "notMeasurable"): number =>
    Object.values(files).reduce((total, file) => total + file[key], 0);
  return { commands: sum("commands"), ran: sum("ran"), notMeasurable: sum("notMeasurable") };
}

/** `40%`, or `at least 40%`. Rounding gives neither 0 nor 100 to what is between them. */
export function shareOf({
  commands,
  ran,
  notMeasurable,
  doubt,
}: Pick<MeasuredFile, "commands" | "ran" | "notMeasurable" | "doubt">): string {
  if (commands === 0) return "no commands";
  const percent = ran === 0 ? 0 : Math.max(1, Math.floor((100 * ran) / commands));
  return `${ran < commands && (notMeasurable > 0 || doubt) ? "at least " : ""}${percent}%`;
}

/** Of several runs of the same code. What ran in one has run, and what one could not see may have. */
export function joinCoverage(parts: readonly Coverage[]): Coverage {
  const notMeasurable = new Map(parts.flatMap((part) => Object.entries(part.notMeasurable)));
  const files = new Map<string, MeasuredFile>();
  for (const [path, file] of parts.flatMap((part) => Object.entries(part.files))) {
    const other = files.get(path) ?? file;
    const marks = [...file.marks].map((mark, at) =>
      mark === MARKS["did not run"] || other.marks[at] === MARKS.ran ? (other.marks[at] ?? mark) : mark,
    );
    files.set(path, {
      ...file,
      ...countMarks(marks.join("")),
      doubt: file.doubt ?? other.doubt ?? notMeasurable.get(path),
    });
  }
  for (const [path, { ran }] of files) (ran === 0 && notMeasurable.has(path) ? files : notMeasurable).delete(path);
  return { files: Object.fromEntries(files), notMeasurable: Object.fromEntries(notMeasurable) };
}
