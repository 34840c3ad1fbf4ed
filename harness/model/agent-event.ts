/** One thing that an agent program wrote in its own journal. It is evidence; what an agent says is never a claim. */
export type AgentEvent = AgentHappening & {
  /** In milliseconds since 1970. */
  at: number;
  /** `primary` or `worker 1`, and for a subagent also its own name, as in `primary/reviewer`. */
  agent: string;
};

export type AgentHappening =
  | { kind: "message" | "reply"; text: string }
  /** `text` is the input, as JSON. */
  | { kind: "call"; id: string; tool: string; text: string }
  /** `refused`: a hook or a rule kept the call from running. */
  | { kind: "result"; id: string; ending: "ok" | "failed" | "refused"; status?: number; text: string }
  /** `text` is its command. */
  | { kind: "hook"; event: string; status: number; text: string }
  /** `text` is the name. */
  | { kind: "skill" | "subagent"; text: string }
  /** The model could not be reached, perhaps only for now. */
  | { kind: "error"; text: string };

export const PRIMARY = "primary";

/** A call's input as a person would read it: a command as it was typed, and otherwise a line for each field. */
export function inputText(json: string): string {
  try {
    const input = JSON.parse(json);
    const command = input.command ?? input.cmd ?? (typeof input === "string" ? input : undefined);
    if (typeof command === "string") return command;
    return Object.entries(input)
      .map(([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
      .join("\n");
  } catch {
    return json;
  }
}
