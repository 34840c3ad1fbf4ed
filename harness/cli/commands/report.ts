import { findRun } from "../../history/latest.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import type { RunResult } from "../../model/result.ts";
import { quotedJson } from "../../report/escape.ts";
import { renderRun } from "../../report/html/run.ts";
import { renderJunit } from "../../report/junit.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import { renderTap } from "../../report/tap.ts";
import { defineCommand } from "../command.ts";
import { locateUnasked } from "../locate.ts";
import { openNamedRun, RUN_HELP } from "../named-run.ts";
import { print } from "../output.ts";

const FORMATS = new Map<string, (result: RunResult) => string>([
  ["html", renderRun],
  ["junit", renderJunit],
  ["tap", renderTap],
  ["markdown", renderMarkdown],
  ["json", (result) => quotedJson(result, 2)],
]);

export default defineCommand<{ format?: string; json?: boolean }>({
  about: `Renders a sealed run to standard output, with the ledger as it was in that run. A named RUN needs no suite.
The exit status says nothing of how the run went; \`verify verdict\` takes the gates.`,
  exits: { 0: "the report was printed" },
  declare: (command) =>
    command
      .argument("[run]", RUN_HELP)
      .option("--format <name>", `one of ${[...FORMATS.keys()].join(", ")} (default: markdown)`)
      .option("--json", "the same as --format json"),
  async act([run], options) {
    const { json, format = json ? "json" : "markdown" } = options;
    const render = FORMATS.get(format);
    if (!render) throw new Refusal(unknownName("format", format, FORMATS.keys()));
    if (json && format !== "json") throw new Refusal(`--json and --format ${format} ask for two formats; give one`);
    const { result } = await openNamedRun(run ?? (await findRun(await locateUnasked(options), undefined)));
    return print(render(result).trimEnd());
  },
});
