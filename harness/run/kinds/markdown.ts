import { readMarkdownHeader } from "../markdown/header.ts";
import type { RunnableKind } from "./kind.ts";

export const markdown: RunnableKind = {
  name: "markdown",
  folder: "featuresDir",
  ending: ".md",
  readHeader: readMarkdownHeader,
  sessionIsOurs: false,
  lint: async (...args) => (await import("../markdown/check.ts")).lintMarkdownCheck(...args),
  run: async (job) => ({ ending: await (await import("../markdown/check.ts")).runMarkdownCheck(job) }),
};
