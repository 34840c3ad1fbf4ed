// The program that does for a check what bash cannot. Its first argument names the job.
import { messageOf } from "../../model/refusal.ts";

const JOBS: Record<string, (args: string[]) => Promise<number>> = {
  "before-tests": async (args) => (await import("./tests.ts")).beforeTests(args),
  "after-tests": async (args) => (await import("./tests.ts")).afterTests(args),
  server: async (args) => (await import("./server.ts")).keepServer(args),
  snapshot: async (args) => (await import("./snapshot.ts")).compareSnapshot(args),
  terminal: async (args) => (await import("./terminal.ts")).runOnTerminal(args),
};

const [job = "", ...args] = process.argv.slice(2);
JOBS[job]?.(args).then(
  (status) => {
    process.exitCode = status;
  },
  (error) => {
    process.stderr.write(`${messageOf(error)}\n`);
    process.exitCode = 125;
  },
);
