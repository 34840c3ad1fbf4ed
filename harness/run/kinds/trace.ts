import { parse } from "jsonc-parser";
import type { RunnableKind } from "./kind.ts";

export const trace: RunnableKind = {
  name: "trace",
  folder: "tracesDir",
  ending: ".json",
  // A trace's faults are found by the session code, so what cannot be read here is passed over.
  readHeader: (source) => ({ grade: "session", needs: [], proves: Object.keys(parse(source)?.proves ?? {}) }),
  sessionIsOurs: true,
  run: async (job) => (await import("../session-check.ts")).runSessionCheck(job),
};
