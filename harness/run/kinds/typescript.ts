import type { RunnableKind } from "./kind.ts";
import { readTypeScriptHeader } from "./typescript-header.ts";

export const typescript: RunnableKind = {
  name: "typescript",
  folder: "checksDir",
  ending: ".verify.ts",
  readHeader: readTypeScriptHeader,
  sessionIsOurs: true,
  async run(job) {
    if (job.feature.grade === "session") return (await import("../session-check.ts")).runSessionCheck(job);
    return { ending: await (await import("../typescript-check.ts")).runTypeScriptCheck(job) };
  },
};
