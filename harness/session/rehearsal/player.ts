import { quote } from "shlex";
import { escapePattern, excerpt } from "../../model/words.ts";
import { deferred } from "../../sandbox/process.ts";
import { PLACEHOLDER } from "../plan.ts";
import { reasonIn } from "../predicates/journal.ts";
import { type Call, mapTexts, type Turn } from "./script.ts";
import type { Answer, Prompt, ToolResult } from "./wire.ts";

/** One agent's place in the script. */
interface Conversation {
  values: Record<string, string>;
  /** The turn being played, then those whose messages came meanwhile. */
  turns: Turn[];
  nextCall: number;
  awaited?: { call: Call; command: string; output: string };
  last?: { position: number; answer: Promise<Answer> };
}

const SHOWN_CHARACTERS = 1500;

/** Plays a script to any number of agents at once. What it did not expect is an error that says why. */
export class Player {
  readonly #conversations = new Map<string, Conversation>();
  readonly #played = new Set<Turn>();
  readonly #ended = new Map<string | undefined, ReturnType<typeof deferred<void>>>();

  constructor(
    private readonly turns: readonly Turn[],
    /** Captures are added: an agent sees its own first, then the latest of any. */
    private readonly values: Record<string, string>,
    /** It goes on whatever a call returns. */
    private readonly isLenient = false,
  ) {
    for (const { name } of turns) this.#ended.set(name, deferred());
  }

  answer(prompt: Prompt): Promise<Answer> {
    const conversation = this.#conversations.get(prompt.conversation) ?? { values: {}, turns: [], nextCall: 0 };
    this.#conversations.set(prompt.conversation, conversation);
    // An agent sends a request again after an error or a timeout, which must not move the script on.
    if (!prompt.conversation || conversation.last?.position !== prompt.position)
      conversation.last = { position: prompt.position, answer: this.#advance(conversation, prompt) };
    return conversation.last.answer;
  }

  /** The turns that were to be played once and never were. */
  unplayed(): string[] {
    return this.turns.filter((turn) => !turn.repeat && !this.#played.has(turn)).map(describeTurn);
  }

  async #advance(conversation: Conversation, { texts, result, shell }: Prompt): Promise<Answer> {
    conversation.turns.push(...texts.flatMap((text) => this.#startTurn(conversation, text) ?? []));
    if (conversation.awaited && result?.kind === "running") {
      conversation.awaited.output += result.output;
      return { kind: "poll", handle: result.handle };
    }
    this.#checkResult(conversation, result);
    // Claude Code tells of a subagent or a background command that has ended. A script need not care.
    if (conversation.turns.length === 0 && texts.some((text) => text.includes("<task-notification>")))
      return { kind: "say", text: "Noted." };
    if (conversation.turns.length === 0) throw new Error(this.#unexpected(texts));

    for (;;) {
      const turn = conversation.turns[0] as Turn;
      const call = turn.calls?.[conversation.nextCall++];
      if (call) {
        if (call.after) await this.#ended.get(call.after)?.promise;
        for (const [name, value] of Object.entries(call.with ?? {}))
          conversation.values[name] = this.#fill(value, conversation, String);
        if ("tool" in call) {
          const input = mapTexts(call.input, (text) => this.#fill(text, conversation, String));
          conversation.awaited = { call, command: `${call.tool} ${JSON.stringify(input)}`, output: "" };
          return { kind: "call", tool: call.tool, input };
        }
        if (!shell)
          throw new Error(`an agent did not offer the tool through which a script runs its commands, for: ${call.run}`);
        const command = this.#fill(call.run, conversation, quote);
        conversation.awaited = { call, command, output: "" };
        return { kind: "run", command };
      }
      conversation.turns.shift();
      conversation.nextCall = 0;
      this.#ended.get(turn.name)?.resolve();
      if (conversation.turns.length === 0)
        return { kind: "say", text: this.#fill(turn.reply ?? "Done.", conversation, String) };
    }
  }

  #startTurn(conversation: Conversation, text: string): Turn | undefined {
    const turn = this.#openTurns().find(({ when }) => this.#matches(when, text, conversation));
    if (turn) this.#played.add(turn);
    return turn;
  }

  #openTurns(): Turn[] {
    return this.turns.filter((turn) => turn.repeat || !this.#played.has(turn));
  }

  #checkResult(conversation: Conversation, result: ToolResult | undefined): void {
    const { awaited } = conversation;
    if (!awaited) return;
    conversation.awaited = undefined;
    const { status = 0, expect, refused } = awaited.call;
    const output = awaited.output + (result?.output ?? "");
    const wrong = (how: string): Error =>
      new Error(`${awaited.command}\n${how}:\n${excerpt(output, SHOWN_CHARACTERS)}`);
    const matches = (pattern: string): boolean => this.#matches(pattern, output, conversation);
    const isExpected = !expect || matches(expect);
    if (this.isLenient) return;
    if (result?.kind !== "ended") throw wrong("was not run by the agent");
    if (refused) {
      if (result.status !== undefined) throw wrong("was run, and the script expects a refusal");
      if (!this.#matches(refused, reasonIn(output), conversation))
        throw wrong(`was refused with nothing that matches /${refused}/`);
      return;
    }
    const ended = result.status ?? ("tool" in awaited.call && status !== 0 ? 1 : undefined);
    if (ended === undefined) throw wrong("was not run by the agent");
    if (ended !== status) throw wrong(`exited ${ended}, and the script expects ${status}`);
    if (!isExpected) throw wrong(`printed nothing that matches /${expect}/`);
  }

  #matches(pattern: string, text: string, conversation: Conversation): boolean {
    const names = [...pattern.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
    if (names.some((name) => this.#valueOf(name, conversation) === undefined)) return false;
    const match = new RegExp(this.#fill(pattern, conversation, escapePattern), "ms").exec(text);
    for (const values of [conversation.values, this.values]) Object.assign(values, match?.groups);
    return match !== null;
  }

  #valueOf(name: string, conversation: Conversation): string | undefined {
    return conversation.values[name] ?? this.values[name];
  }

  #fill(template: string, conversation: Conversation, protect: (value: string) => string): string {
    return template.replace(PLACEHOLDER, (_, name: string) => {
      const value = this.#valueOf(name, conversation);
      if (value === undefined) throw new Error(`{{${name}}} has no value yet, in: ${template}`);
      return protect(value);
    });
  }

  #unexpected(texts: readonly string[]): string {
    const open = this.#openTurns().map(describeTurn).join(", ") || "none";
    return `no turn expects this message:\n${excerpt(texts.join("\n"), SHOWN_CHARACTERS)}\nturns still open: ${open}`;
  }
}

function describeTurn({ name, when }: Turn): string {
  return name ?? `/${when}/`;
}
