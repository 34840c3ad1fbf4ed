import { PRIMARY } from "../model/agent-event.ts";
import { excerpt } from "../model/words.ts";
import type { OpenSession } from "./open-session.ts";

/** What the user replies, once, when the agent rests on words that match. */
export interface Answer {
  when: RegExp;
  say: string;
}

/** For the journal to catch up with the agent, and for a hook to wake it again. */
const QUIET_MS = { beforeAnswer: 500, beforeGivingUp: 8000 };
const QUESTION = /[?？](?=[\s"'*_)”]|$)/;

/** Deals with an agent that has come to rest before its step holds. */
export class Questions {
  readonly #open: Answer[];

  constructor(
    private readonly session: OpenSession,
    answers: readonly Answer[],
  ) {
    this.#open = [...answers];
  }

  /** The answer that is due, or the last words of an agent that waits for one in vain. */
  async look(): Promise<{ say: string } | { unanswered: string } | undefined> {
    const { primary } = this.session;
    if (primary.activity !== "resting" || !primary.hasTakenMessage || primary.steadyMs < QUIET_MS.beforeAnswer)
      return undefined;
    const words = this.#lastWords();
    const due = this.#open.findIndex(({ when }) => words !== "" && when.test(words));
    if (due >= 0) return this.#open.splice(due, 1)[0];
    const asks = QUESTION.test(words.replace(/```.*?```|`[^`\n]*`/gs, ""));
    if (!asks || primary.steadyMs < QUIET_MS.beforeGivingUp || (await this.#isAnyoneAtWork())) return undefined;
    return { unanswered: excerpt(words.trim(), 1000) };
  }

  #lastWords(): string {
    const { journal, primary } = this.session;
    if (!journal) return primary.saidSinceMessage;
    const last = journal
      .events()
      .findLast(({ agent, kind }) => agent === PRIMARY && /^(message|reply|call)$/.test(kind));
    return last?.kind === "reply" ? last.text : "";
  }

  async #isAnyoneAtWork(): Promise<boolean> {
    const { journal, view } = this.session;
    if (journal?.isBusy()) return true;
    const events = journal?.events() ?? [];
    const ofWorkers = events.filter(({ agent }) => !agent.startsWith(PRIMARY));
    // What a worker has done since the primary last heard anything may yet wake it.
    const heardAt = events.findLast(({ agent, kind }) => agent === PRIMARY && kind === "message")?.at ?? 0;
    if (ofWorkers.some(({ at }) => at > heardAt)) return true;
    // Of any other pane we know nothing.
    const known = new Set(ofWorkers.map(({ agent }) => agent.split("/")[0]));
    return (await view.terminal.panes()).length - 1 > known.size;
  }
}
