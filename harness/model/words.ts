/** A control sequence, a string such as a window's title, or a shorter escape. Node's own pattern leaves parts of the first two. */
const ESCAPES =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it is for
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b(?:[(-+#][0-~]|[78=>DEHMc])/g;

export function withoutEscapes(text: string): string {
  return text.replace(ESCAPES, "");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `a, b, c and 4 more` */
export function someOf(names: readonly string[], most = 5): string {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** Keeps both ends of a long text, and says how much is missing between them. */
export function excerpt(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  // Cut between words where there are any, so that no part of a secret outlives redaction.
  const head = text.slice(0, half).replace(/(?<=\s)\S{1,300}$/, "");
  const tail = text.slice(-half).replace(/^\S{1,300}(?=\s)/, "");
  const cut = `${head}\n[${text.length - head.length - tail.length} characters left out]\n${tail}`;
  // A slice keeps its whole parent string alive; a copy does not.
  return Buffer.from(cut).toString();
}

/** Makes foreign text safe to print as one line: it can neither start another nor drive the terminal. */
export function oneLine(text: string): string {
  return withoutEscapes(text)
    .replace(/[\t\n\r\u2028\u2029]+/g, " ")
    .replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

/** Names with spaces or commas between them. */
export function splitNames(list: string): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
