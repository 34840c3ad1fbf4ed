// A build and a premise's command are judged by their status, which a pipe, a `!` or a later line can hide. `pipefail`
// would change what a command means, as in `! grep -c x f | grep -q 0`. So each part only notes how it ended.
import { existsSync, readFileSync } from "node:fs";
import { quote } from "shlex";
import { parse, type SyntaxNode } from "unbash";

export interface HiddenFailure {
  /** The part as written. */
  text: string;
  status: number;
  by: "a pipe" | "a !" | "what follows it";
  /** The last stage of the pipe that hides it succeeded. */
  isPipeSound?: boolean;
}

export interface Watched {
  /** For `bash -c`. It does what the command does. */
  script: string;
  /** Once it has ended with this status. */
  hidden(status: number): HiddenFailure[];
}

interface Part {
  pos: number;
  end: number;
  isNegated: boolean;
  /** An `&&` acts on its status. */
  isTested: boolean;
}

/** A writer's status when its reader, such as `head`, has had enough. */
const READER_LEFT = 141;
const READS_STATUS = /\$\{?\?|PIPESTATUS/;

/** `notes` is a file that may be written. What bash cannot parse is left as it is, for bash to refuse. */
export function watchFailures(command: string, notes: string): Watched {
  const tree = parse(command);
  const parts = tree.errors?.length ? [] : partsOf(tree, command, false);
  const insertions = parts.flatMap(({ pos, end }, index) => [
    { at: pos, text: "{ " },
    // The `&& :` keeps the status, and keeps `set -e` from acting on it twice.
    { at: end, text: `; { verify_ended ${index} "$?" "\${PIPESTATUS[@]}" && :; } 2>/dev/null; }` },
  ]);
  const watched = insertions
    .sort((a, b) => b.at - a.at)
    .reduce((whole, { at, text }) => whole.slice(0, at) + text + whole.slice(at), command);
  return {
    // On the first line, so that bash's messages keep their line numbers.
    script: `verify_ended() { builtin printf '%s\\n' "$1" "$2" "\${@:3}" . >>${quote(notes)}; return "$2"; }; ${watched}`,
    hidden(shown) {
      const ended = (existsSync(notes) ? readFileSync(notes, "utf8") : "").split("\n.\n").slice(0, -1);
      return ended.flatMap((note, order) => {
        const [index = 0, status = 0, ...stages] = note.split("\n").map(Number);
        const part = parts[index];
        if (!part) return [];
        const text = command.slice(part.pos, part.end);
        const isShown = order === ended.length - 1 && status === shown;
        const last = stages.pop() ?? 0;
        const failures = stages.map(
          (stage): HiddenFailure => ({ text, status: stage, by: "a pipe", isPipeSound: last === 0 }),
        );
        if (part.isNegated) failures.push({ text, status: last, by: "a !" });
        if (!part.isTested && !isShown) failures.push({ text, status, by: "what follows it" });
        return failures.filter((failure) => failure.status !== 0 && failure.status !== READER_LEFT);
      });
    },
  };
}

/** The commands and pipelines whose failure no `||`, `if`, `while` or `$?` deals with. */
function partsOf(node: SyntaxNode | undefined, source: string, isTested: boolean): Part[] {
  const within = (inner: SyntaxNode | undefined): Part[] => partsOf(inner, source, isTested);
  switch (node?.type) {
    case "Script":
    case "CompoundList":
      return node.commands.flatMap((statement, index) => {
        const next = node.commands[index + 1];
        if (statement.background || (next && READS_STATUS.test(source.slice(next.pos, next.end)))) return [];
        return partsOf(statement.command, source, isTested && !next);
      });
    case "AndOr":
      return node.commands.flatMap((one, index) =>
        node.operators.includes("||", index) ? [] : partsOf(one, source, isTested || index < node.operators.length),
      );
    case "Pipeline": {
      const isNegated = node.prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
      const inner = node.commands.flatMap((stage) =>
        isNegated || !("body" in stage || "then" in stage || "command" in stage) ? [] : partsOf(stage, source, true),
      );
      return [{ pos: node.pos, end: node.end, isNegated, isTested }, ...inner];
    }
    case "Command":
    case "TestCommand":
      return [{ pos: node.pos, end: node.end, isNegated: false, isTested }];
    case "If":
      return [node.then, ...node.elif.map(({ then }) => then), node.else].flatMap(within);
    case "Case":
      return node.items.flatMap(({ body }) => within(body));
    case "For":
    case "ArithmeticFor":
    case "While":
      return partsOf(node.body, source, false);
    case "Subshell":
    case "BraceGroup":
      return within(node.body);
    case "Redirected":
      return within(node.command);
    default:
      return [];
  }
}
