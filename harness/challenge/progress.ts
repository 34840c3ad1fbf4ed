// A comparison prints nothing until its end, which on a large suite would look like a hang.
import { someOf } from "../model/words.ts";
import type { Schedule } from "../run/schedule.ts";

const EVERY_MS = 60_000;

/** Says once a minute how far `work` has come, so that a quick run says nothing. */
export async function withProgress<T>(
  stage: string,
  total: number,
  say: (line: string) => void,
  work: (hooks: Required<Pick<Schedule, "onStart" | "onFinish">>) => Promise<T>,
): Promise<T> {
  const running = new Set<string>();
  let done = 0;
  const timer = setInterval(
    () => say(`${stage}: ${done} of ${total} features done; running ${someOf([...running])}`),
    EVERY_MS,
  );
  try {
    return await work({
      onStart: ({ name }) => running.add(name),
      onFinish({ name }) {
        running.delete(name);
        done++;
      },
    });
  } finally {
    clearInterval(timer);
  }
}
