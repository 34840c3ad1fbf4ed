import { type AgentEvent, type AgentHappening, PRIMARY } from "../../model/agent-event.ts";
import { LIMITS } from "../../model/limits.ts";
import { excerpt } from "../../model/words.ts";

/** Collects what the journals of a session's agents say, in the order in which it happened. */
export class EventBook {
  readonly #events: (Omit<AgentEvent, "agent"> & AgentHappening & { source: string })[] = [];
  readonly #workers: string[] = [];
  #named: AgentEvent[] = [];

  /** `nameOf` gives the agent whose journal a source is, by way of `workerName` for one that is not the primary. */
  constructor(private readonly nameOf: (source: string) => string) {}

  add(source: string, time: string | undefined, happening: AgentHappening): void {
    // A condition looks into a call and a refusal, so those stay whole.
    const isWhole = happening.kind === "call" || (happening.kind === "result" && happening.ending === "refused");
    const text = isWhole ? happening.text : Buffer.from(excerpt(happening.text, LIMITS.lineCharacters)).toString();
    this.#events.push({ ...happening, text, source, at: Date.parse(time ?? "") || Date.now() });
  }

  workerName(key: string): string {
    if (!this.#workers.includes(key)) this.#workers.push(key);
    return `worker ${this.#workers.indexOf(key) + 1}`;
  }

  /** No two have the same time, so that time alone gives their order. */
  all(): readonly AgentEvent[] {
    if (this.#named.length === this.#events.length) return this.#named;
    let last = 0;
    this.#named = this.#events
      .toSorted((a, b) => a.at - b.at)
      .map(({ source, ...event }) => {
        last = Math.max(event.at, last + 0.001);
        return { ...event, at: last, agent: this.nameOf(source) } as AgentEvent;
      });
    return this.#named;
  }

  /** Why a condition cannot go by these events: what the program is known to have done is not among them. */
  doubt(hasTakenMessage: boolean, hasEndedTurn: boolean): string | undefined {
    const has = (...kinds: string[]): boolean =>
      this.all().some(({ agent, kind }) => agent === PRIMARY && kinds.includes(kind));
    // A message that a hook has blocked is not written down.
    const wasBlocked = this.all().some(
      (one) => one.kind === "hook" && one.event === "UserPromptSubmit" && one.status === 2,
    );
    const isKnown = (!hasTakenMessage || has("message") || wasBlocked) && (!hasEndedTurn || has("reply", "call"));
    return isKnown ? undefined : "the agent's journal is missing, or in a form that this verify does not know";
  }
}
