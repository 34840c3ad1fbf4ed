import type { RunnableKind } from "./kind.ts";
import { readShellHeader } from "./shell-header.ts";

export const shell: RunnableKind = {
  name: "shell",
  folder: "checksDir",
  ending: ".verify.sh",
  readHeader: readShellHeader,
  sessionIsOurs: false,
  lint: async (...args) => (await import("../shell-check.ts")).lintShellCheck(...args),
  run: async (job) => ({ ending: await (await import("../shell-check.ts")).runShellCheck(job) }),
};
