import { appendFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { join as shellLine } from "shlex";
import { leaveEvents } from "../../model/event-file.ts";
import { LIMITS } from "../../model/limits.ts";
import { excerpt } from "../../model/words.ts";
import { endsOf } from "../../runners/ends.ts";
import { keepPipesIn } from "../../sandbox/pipe.ts";
import { launch } from "../../sandbox/process.ts";
import { freePort, untilListening } from "../ports.ts";

/** Prints the port and the address once the server listens, and keeps its output for as long as it runs. */
export async function keepServer([events = "", log = "", ...written]: string[]): Promise<number> {
  const port = await freePort();
  const argv = written.map((word) => word.replaceAll("{port}", String(port)));
  let room = LIMITS.outputBytes;
  writeFileSync(log, "");
  keepPipesIn(dirname(log));
  const running = launch({
    argv: ["env", ...argv],
    cwd: process.cwd(),
    env: { ...process.env, PORT: String(port) },
    onStdout(data) {
      if (room > 0) appendFileSync(log, data);
      room -= data.length;
    },
  });
  const listening = await untilListening(port, running.exit);
  if (listening.ok) {
    leaveEvents(events, [{ type: "server", command: shellLine(argv), output: log }]);
  } else {
    running.stop();
    await running.exit;
    const advice = "It gets its port in $PORT, and in place of {port} in its arguments.";
    const reason = [listening.reason, `$ ${shellLine(argv)}`, excerpt(endsOf(log), LIMITS.excerptCharacters), advice];
    leaveEvents(events, [{ type: "fault", reason: reason.map((line) => line.trimEnd()).join("\n") }]);
  }
  process.stdout.write(listening.ok ? `${port} ${listening.url}\n` : "\n");
  await running.exit;
  return 0;
}
