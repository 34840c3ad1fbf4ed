/** A step, as in a trace. */
export interface SessionStep {
  /** The message to type. `""` only waits, and `"$relaunch"` restarts the agent. */
  say: string;
  /** Conditions joined by `&&`. */
  until: string;
  budgetSec: number;
  /** Conditions that must not hold during the step. */
  never?: string;
  /** What the step shows, in plain language. */
  claim?: string;
  rows?: string[];
}

export interface Session {
  /** Plays steps as a trace does, each as a claim, and resolves to whether all held. The agent starts at the first. */
  play(...steps: SessionStep[]): Promise<boolean>;
  /** Types a message and waits for the agent's turn to end. What came of it is for the check's own claims. */
  say(message: string, budgetSec?: number): Promise<boolean>;
  /** The clone that the agent works in, and the repository behind `{{projectOrigin}}`. */
  places(): Promise<{ root: string; projectOrigin: string }>;
}

/** What a check declared with `session: true` can do beside a drive. */
export interface SessionApi {
  session: Session;
}

const TURN_BUDGET_SEC = 300;

/** `ask` puts a request to the harness, which holds the session. */
export function sessionApi(ask: (request: unknown) => Promise<unknown>): SessionApi {
  return {
    session: {
      play: (...steps) => ask({ type: "play", steps }) as Promise<boolean>,
      say: (say, budgetSec = TURN_BUDGET_SEC) => {
        const step = { say, until: "turn.ended", budgetSec, claim: "the agent takes the message and ends its turn" };
        return ask({ type: "say", steps: [step] }) as Promise<boolean>;
      },
      places: () => ask({ type: "places" }) as ReturnType<Session["places"]>,
    },
  };
}
