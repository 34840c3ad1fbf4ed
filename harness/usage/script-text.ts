// Reads a script for the files that it may use without starting a bash on them. Every doubt widens the answer.

export interface Reading {
  /** Matches the paths, with a slash in front, that it may source. */
  sources: RegExp[];
  /** File names that it may run out of sight: with another shell, through `eval`, or as a copy. */
  runs: Set<string>;
  /** File names that it may read as text. */
  reads: Set<string>;
  /** Matches the paths that a loop of it goes through. */
  loops: RegExp[];
  /** Matches the names that it puts together, as in `bin/tool-$kind.sh`. */
  computed: RegExp[];
  /** Every word that could be a file name. */
  words: Set<string>;
  /** It starts programs without BASH_ENV, so that nothing they run is seen. */
  blinds: boolean;
}

export interface TextKind {
  shell: boolean;
  /** Part of the suite, which may empty the environment as long as it passes BASH_ENV on. */
  ours?: boolean;
  /** The text holds the arguments of its commands too. */
  withArguments?: boolean;
}

const COMMAND = String.raw`(?:^|[;&|({]|(?<=\S)\)|\b(?:then|do|else|if|elif|while|until|builtin|command|exec|time)\s|!\s)\s*(?:\w+=\S*\s+)*`;
const SOURCE = new RegExp(String.raw`${COMMAND}(?:\.|source)\s+(?:--\s+)?(?=(\S.*))`, "g");
/** With nothing to copy after it, `install` is a subcommand. */
const RUNS =
  /(?:^|[\s"'`;&|(/])(?:\.|source|sh|dash|ksh|zsh|eval|cp|install(?!\s*[|&])|ln|rsync)["'`]?[\s,]|\bbash\b[^|;]*<|\|\s*bash\b/;
/** From the verb to the end of its line, since a file that is read is named after it. `<id>` in a usage line is no verb. */
const READS =
  /^.*\bxargs\b.*|(?:(?<![\w-])(?:cat|sed|awk|grep|head|tail|cmp|diff|shellcheck|bash|read|readFileSync|file(?=\())(?![\w-])|<(?![\w -]+>)|\s-[efrx]\s).*/gm;
const EMPTIES =
  /\benv["',\s[]+(?:-[a-z]*i[a-z]*|-|--ignore-environment)["'\s]|\bexec\s+-[al]*c|\bcompgen -[ev](?:.*\n){0,2}.*\bunset\b|\bunset\b(?:.*\n){0,2}.*\bcompgen -[ev]/;
const DROPS = /BASH_ENV["'\]]*\s*[:=]|(?:unset|delete|-u|-n)\b.*BASH_ENV|POSIXLY_CORRECT["'\]]*\s*[:=]/;
const DEAF_BASH = /\bbash["',\s[]+(?:--?\w+["',\s]+)*(?:-[a-z]*[pi][a-z]*|--posix)["'\s]/;
/** Only bash reads BASH_ENV, and what these are given to run cannot be told from the text. */
const OTHER_SHELL = new RegExp(
  [
    String.raw`\b(?:da|k|z)?sh\s(?<=${COMMAND}(?:/bin/)?\w+\s)"?\$\{?\w+\}?"?(?:[\s)]|$)`,
    String.raw`\bmake(?<=${COMMAND}make)(?:\s|$)`,
    String.raw`\b(?:run|start)\("make"`,
  ].join("|"),
  "m",
);
const ELSEWHERE = new RegExp(
  String.raw`\b(?:sudo|doas|su|docker|podman|systemd-run|bwrap)\s(?<=${COMMAND}[\w-]+\s)`,
  "m",
);
const STARTS_PROGRAMS = /child_process|subprocess|execa|\bspawn|\bos\.exec|\b(?:Bun|Deno)\.|\bsystem\b/;
const OWN_ENVIRONMENT =
  /\benv["']?\s*[:=](?!\s*(?:\{\s*(?:\.\.\.|\*\*))?(?:process\.env|os\.environ))|unsetenv_others|%ENV\s*=/;
/** `$data/archive` is a record of the product's, though it may have a script of that name. */
const RECORD = /\b(?:data|state|tmp|cache|logs?)\}?\/[\w-]+(?![\w./-])/g;
const ANY = "\0";

export function readScript(text: string, kind: TextKind): Reading {
  const comment = kind.shell ? /^\s*#(?!!)/ : /^\s*(?:#|\/\/|\/?\*)/;
  const lines = withoutInline(text)
    .split(/\r?\n/)
    .filter((line) => !comment.test(line))
    .join("\n")
    .replaceAll("\\\n", " ")
    .split("\n");
  const code = lines.join("\n");
  const linesWith = (verbs: RegExp): string => lines.filter((line) => verbs.test(line)).join("\n");
  const sourced = kind.shell ? lines.flatMap((line) => sourcedWords(line)) : [];
  const given = kind.withArguments ? [...pathNames(code)] : undefined;
  const loops = [...code.matchAll(/\bfor \w+ in (.*\*.*)/g)].flatMap(([, list = ""]) => wordsOf(list));
  return {
    sources: sourced.flatMap((word) => spellings(word, code, given)).map(patternOf),
    runs: pathNames(linesWith(RUNS)),
    reads: pathNames((code.match(READS) ?? []).join("\n").replace(RECORD, "")),
    loops: loops
      .map(blank)
      .filter((word) => /(?:^|\/)\.?\w[\w.-]*\/[^/]*\*[^/]*$|\*\.sh$/.test(word))
      .map(patternOf),
    computed: (code.match(/(?<![\w.${}-])[\w.${}-]*\/[\w.-]+\$\{?\w+\}?[\w.${}-]*/g) ?? []).map(blank).map(patternOf),
    words: new Set(code.match(/[\w\x80-\uffff.+-]+/g)),
    blinds: blinds(code, text, kind),
  };
}

/** A text that is only kept for `bash -c` is read when bash gets it, and then its arguments are known. */
function withoutInline(text: string): string {
  return text.replace(/\b(\w+)=\$\(cat <<'(\w+)'\n.*?\n\2\n/gs, (kept, name) =>
    text.includes(`bash -c "$${name}"`) ? "" : kept,
  );
}

function blinds(code: string, text: string, { shell, ours }: TextKind): boolean {
  if (DROPS.test(code) || DEAF_BASH.test(code) || ELSEWHERE.test(code) || OTHER_SHELL.test(code)) return true;
  if (EMPTIES.test(code)) return !(ours && /BASH_ENV|export -p/.test(text));
  if (shell) return false;
  return ours ? /child_process|execa/.test(code) : STARTS_PROGRAMS.test(code) && OWN_ENVIRONMENT.test(code);
}

/** A bare word such as `add` is prose more often than a file. */
function pathNames(text: string): Set<string> {
  return new Set(
    text.match(/(?<=\/)[\w\x80-\uffff.+-]+|(?<![\w\x80-\uffff+-])[\w\x80-\uffff+-]+\.[\w\x80-\uffff.+-]+/g),
  );
}

function sourcedWords(line: string): string[] {
  if (!/(?:\.|source)\s/.test(line)) return [];
  // Inside a quoted text, `(source $name)` is prose and `| . as $x` is jq. What bash is given with -c is read apart.
  return [...line.matchAll(SOURCE)].flatMap((match) =>
    isQuoted(line.slice(0, match.index + match[0].length)) ? [] : wordsOf(match[1] ?? "").slice(0, 1),
  );
}

function isQuoted(before: string): boolean {
  const open = before.slice(before.lastIndexOf("$(") + 1).replace(/"[^"]*"|'[^']*'/g, "");
  return /["']/.test(open) && !before.includes("$(") && !/\b(?:eval|trap|sh)\b/.test(before);
}

/** The words up to the end of a command, without their quotes. The output of a command stands as ANY. */
function wordsOf(rest: string): string[] {
  let text = rest;
  for (let before = ""; before !== text; ) [before, text] = [text, text.replace(/[$<]\([^()]*\)|`[^`]*`/g, ANY)];
  const command = /^(?:"[^"]*"|'[^']*'|[^;&|)<>])*/.exec(text)?.[0] ?? "";
  return (command.match(/(?:"[^"]*"|'[^']*'|\\.|\S)+/g) ?? []).map((word) => word.replace(/["'\\]/g, ""));
}

/** A word that is only a variable stands for each value that the script gives it. */
function spellings(word: string, code: string, given: string[] | undefined): string[] {
  const name = /^\$\{?(\w+)\}?$/.exec(word)?.[1];
  if (name === undefined) return [blank(word)];
  if (name === "VERIFY_LIB") return [];
  if (/^\d/.test(name)) return given ?? [ANY];
  const settings = code.matchAll(
    new RegExp(String.raw`\b${name}=(.*)|\bfor ${name} in (.*)|\bread\b.*\b${name}\b`, "g"),
  );
  const values = [...settings].flatMap(([, one, list]) =>
    one === undefined ? wordsOf(list ?? ANY) : wordsOf(one).slice(0, 1),
  );
  return values.length > 0
    ? values.flatMap((value) => (given && /^\$\{?\d\}?$/.test(value) ? given : blank(value)))
    : [ANY];
}

function blank(word: string): string {
  let text = word;
  for (let before = ""; before !== text; ) [before, text] = [text, text.replace(/\$\{[^{}]*\}|\$[\w@*]+/g, ANY)];
  return text.replace(/\$.*|\{.*\}|\[.*\]/g, ANY);
}

/** By the file's name alone; and by its folder too where the name is not fixed. */
function patternOf(word: string): RegExp {
  const [name = "", folder = ""] = word.split("/").reverse();
  const escaped = (part: string): string => part.replace(/[.+^$(){}|[\]\\]/g, "\\$&").replace(/[*?\0]+/g, ".*");
  const isFixed = (part: string): boolean => /[^.]/.test(part) && !/[*?\0]/.test(part);
  return new RegExp(`${!isFixed(name) && isFixed(folder) ? `/${escaped(folder)}` : ""}/${escaped(name)}$`);
}
