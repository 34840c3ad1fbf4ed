import { join } from "node:path";
import { PRIMARY } from "../../model/agent-event.ts";
import { type Agent, type AgentSetting, lastLines, showsDialog, sumTokens, type Tokens } from "./agent.ts";
import { happeningsIn, type RolloutLine, subagentName } from "./codex-events.ts";
import { EventBook } from "./event-book.ts";
import { followJsonLines, jsonLinesBelow } from "./json-lines.ts";

/** Learns what Codex is doing from its rollout files, and from its screen while there is none yet. */
export function watchCodex({ dir, root }: AgentSetting): Pick<Agent, "activity" | "journal"> {
  const prompts: string[] = [];
  const usage = new Map<string, Tokens>();
  const primaries = new Set<string>();
  let turnSeenAt: number | undefined;
  let fault: string | undefined;
  let workerFault: string | undefined;
  let hasEndedTurn = false;
  const busy = new Set<string>();
  const subagents = new Map<string, string>();
  const book: EventBook = new EventBook((file) =>
    primaries.has(file) ? PRIMARY : subagents.has(file) ? `${PRIMARY}/${subagents.get(file)}` : book.workerName(file),
  );

  const read = followJsonLines<RolloutLine>(
    () => jsonLinesBelow(join(dir, "sessions")),
    (line, file) => {
      const { type, payload = {} } = line;
      for (const happening of happeningsIn(line)) book.add(file, line.timestamp, happening);
      if (type === "session_meta" && typeof payload.source === "object")
        subagents.set(file, subagentName(payload.source));
      if (payload.type === "task_started") busy.add(file);
      if (payload.type === "task_complete" || payload.type === "turn_aborted") busy.delete(file);
      const total = payload.info?.total_token_usage;
      if (total) usage.set(file, { input: total.input_tokens, output: total.output_tokens });
      if (type === "session_meta" && payload.cwd === root && payload.source === "cli") primaries.add(file);
      if (payload.type === "task_complete" && !primaries.has(file)) workerFault ??= payload.error?.message;
      if (type !== "event_msg" || !primaries.has(file)) return;
      if (payload.item?.type === "UserMessage")
        prompts.push((payload.item.content ?? []).map(({ text }) => text).join(""));
      if (payload.type === "task_started") turnSeenAt = performance.now();
      if (payload.type === "task_complete" || payload.type === "turn_aborted") turnSeenAt = undefined;
      hasEndedTurn ||= payload.type === "task_complete";
      if (payload.type === "task_complete" && payload.error)
        fault ??= `the model could not be used: ${payload.error.message}`;
    },
  );
  return {
    activity({ startedAt }, screen) {
      read();
      const bottom = lastLines(screen, 12);
      const input = bottom.findLastIndex((line) => line.startsWith("›"));
      // The same mark stands before a dialog's choice, which has no rule above it.
      const isChoice = /^› \d+\. /.test(bottom[input] ?? "") && !bottom[input - 1]?.startsWith("─");
      if (isChoice || showsDialog(screen, 1)) return "asking";
      // The screen can be a moment behind the rollout.
      if (bottom.slice(Math.max(0, input - 2)).some((line) => line.includes("esc to interrupt"))) return "working";
      if (turnSeenAt !== undefined && turnSeenAt > startedAt) return "working";
      // The input line is drawn at once, and the line below that names the model only when all is set up.
      return input >= 0 && bottom.slice(input + 1).some((line) => line.includes(" · ")) ? "resting" : "starting";
    },
    journal: {
      prompts: () => prompts,
      fault: () => fault,
      workerFault: () => workerFault,
      tokens() {
        read();
        return sumTokens(usage.values());
      },
      events() {
        read();
        return book.all();
      },
      doubt: () => book.doubt(prompts.length > 0, hasEndedTurn),
      isBusy: () => busy.size > 0,
      complaints: () => [],
    },
  };
}
