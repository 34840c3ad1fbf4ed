// Turns what a session did into a script that does it again.
import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import type { AgentEvent } from "../../model/agent-event.ts";
import type { Suite } from "../../model/suite.ts";
import { escapePattern } from "../../model/words.ts";
import { jsonOrNothing } from "../agents/json-lines.ts";
import { reasonIn } from "../predicates/journal.ts";
import { type Call, mapTexts, type Script, type Turn } from "./script.ts";

export const SAVED_SCRIPT = "rehearsal.json";
/** The values that differ from one run to the next. */
const VARYING = ["home", "root", "work", "projectOrigin", "remoteOrigin", "folder", "unique"];
/** A word that may be an id: it has a digit, and is too long to be a count. */
const ID = /(?<![\w-])(?=[\w-]*\d)[\w-]{4,}/g;
const SHELLS: Record<string, string> = { Bash: "command", exec_command: "cmd" };

type Of<Kind> = Extract<AgentEvent, { kind: Kind }>;

export function savedScript(
  events: readonly AgentEvent[],
  values: Record<string, string>,
  played: Script | undefined,
  { tracesDir }: Suite,
): string {
  const standIns = Object.entries(played?.standIns ?? {}).map(([name, file]) => [
    name,
    relative(join(tracesDir, "rehearsals"), file),
  ]);
  const script = {
    ...(standIns.length > 0 && { standIns: Object.fromEntries(standIns) }),
    ...(Object.keys(played?.env ?? {}).length > 0 && { env: played?.env }),
    turns: new Scribe(values).turnsOf(events),
  };
  return `${JSON.stringify(script, null, 2)}\n`;
}

class Scribe {
  /** For each text that differs between runs, the name of its value. */
  readonly #names = new Map<string, string>([["{{", "braces"]]);
  /** What the model was told or wrote by itself, and so did not read from a command's output. */
  readonly #own = new Set<string>();
  readonly #printed: { call: Call; output: string }[] = [];

  constructor(values: Record<string, string>) {
    for (const name of VARYING) {
      const value = values[name];
      const spellings = value?.startsWith("/") ? [value, realpathSync(value)] : value ? [value] : [];
      for (const text of spellings) if (!this.#names.has(text)) this.#names.set(text, name);
    }
  }

  turnsOf(events: readonly AgentEvent[]): Turn[] {
    const turns: Turn[] = [];
    const current = new Map<string, Turn>();
    const results = new Map(events.flatMap((event) => (event.kind === "result" ? [[event.id, event]] : [])));
    for (const event of events) {
      const turn = current.get(event.agent);
      if (event.kind === "message") {
        for (const [id] of event.text.matchAll(ID)) this.#own.add(id);
        turns.push({ when: this.#pattern(openingOf(event.text)), calls: [] });
        current.set(event.agent, turns.at(-1) as Turn);
      }
      // Codex polls a command that takes long, and so does the scripted model by itself.
      if (event.kind === "call" && event.tool !== "write_stdin")
        turn?.calls?.push(this.#call(event, results.get(event.id)));
      if (event.kind === "reply" && turn) turn.reply = this.#withValues(event.text);
    }
    return turns;
  }

  #call({ tool, text }: Of<"call">, result: Of<"result"> | undefined): Call {
    const written = jsonOrNothing<Record<string, unknown>>(text) ?? {};
    const input = mapTexts(written, (inner) => {
      this.#captureIds(inner);
      return this.#withValues(inner);
    }) as Record<string, unknown>;
    const { [SHELLS[tool] ?? ""]: command, description: _, timeout: __, yield_time_ms: ___, ...rest } = input;
    // In `run` a value would be quoted, and here it may stand inside quotes already.
    const isPlain = typeof command === "string" && !command.includes("{{") && Object.keys(rest).length === 0;
    const call: Call = isPlain ? { run: command } : { tool, input };
    if (result?.ending === "refused") call.refused = wordsOfRefusal(result.text);
    else if (result?.ending === "failed") call.status = result.status ?? 1;
    if (result && !call.refused) this.#printed.push({ call, output: result.text });
    return call;
  }

  /** An id that the model took from a command's output is taken from there again. */
  #captureIds(text: string): void {
    for (const [id] of this.#withValues(text).matchAll(ID)) {
      const isWord = new RegExp(`^(.*?)(?<![\\w-])${escapePattern(id)}(?![\\w-])`, "m");
      const source = this.#own.has(id) ? undefined : this.#printed.findLast(({ output }) => isWord.test(output));
      this.#own.add(id);
      if (!source) continue;
      const name = `id${[...this.#names.values()].filter((one) => one.startsWith("id")).length + 1}`;
      const before = this.#pattern(isWord.exec(source.output)?.[1] ?? "");
      const shape = /^\d+$/.test(id) ? "\\d+" : "[\\w-]+";
      // Each is looked for from the top, so that their order does not matter.
      source.call.expect = `${source.call.expect ?? "(?<![^])"}(?=.*?^${before}(?<${name}>${shape}))`;
      this.#names.set(id, name);
    }
  }

  #withValues(text: string): string {
    const known = [...this.#names.keys()].sort((a, b) => b.length - a.length).map(escapePattern);
    return text.replace(new RegExp(known.join("|"), "g"), (found) => `{{${this.#names.get(found)}}}`);
  }

  /** Matches the text in another run, where its paths and ids are others. */
  #pattern(text: string): string {
    const pieces = this.#withValues(text).split(/(\{\{\w+\}\})/);
    const loose = (piece: string): string => piece.split(ID).map(escapePattern).join("[\\w-]+");
    return pieces.map((piece, at) => (at % 2 === 0 ? loose(piece) : piece === "{{braces}}" ? piece : ".*?")).join("");
  }
}

/** Enough lines of a message to tell it from the others. */
function openingOf(message: string): string {
  const lines = message.trim().split("\n");
  const count = lines.findIndex((_, at) => lines.slice(0, at + 1).join("").length > 400);
  return (
    lines
      .slice(0, count < 0 ? lines.length : count + 1)
      .join("\n")
      .split("\n[", 1)[0] ?? ""
  );
}

/** The first few plain words of the reason. A path or an id would differ in the next run. */
function wordsOfRefusal(text: string): string {
  return (
    /(?<=^| )[A-Za-z]+(?: [A-Za-z]+){1,7}(?=[ ,.]|$)/m.exec(reasonIn(text).replace(/^\S+ hook error: /, ""))?.[0] ?? "."
  );
}
