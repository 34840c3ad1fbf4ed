import { relative } from "node:path";
import { compare } from "../../challenge/compare.ts";
import { baselineSources } from "../../challenge/earlier.ts";
import { readRange } from "../../challenge/range.ts";
import { earlierOutputs } from "../../history/read-standing.ts";
import type { Comparison } from "../../model/comparison.ts";
import { isWithin } from "../../model/paths.ts";
import { Refusal, unknownName } from "../../model/refusal.ts";
import { renderComment } from "../../report/comment.ts";
import { comparisonLines } from "../../report/comparison.ts";
import { comparisonAnnotations } from "../../report/comparison-annotations.ts";
import { quotedJson } from "../../report/escape.ts";
import { readChallenge } from "../challenge.ts";
import { defineCommand } from "../command.ts";
import { outputFile, wholeRun } from "../delivery.ts";
import { forLog, tellGithub } from "../github.ts";
import { interruptStatus } from "../interrupt.ts";
import { complain, print } from "../output.ts";
import { type DriveOptions, declareDriving } from "../run-options.ts";

interface Options extends DriveOptions {
  changed?: boolean;
  baseline?: string;
  coverage?: boolean;
  requireProof?: boolean;
  archive?: string;
  format?: string;
  json?: boolean;
}

const FORMATS = new Map<string, (comparison: Comparison, dir: string) => string>([
  ["text", (comparison, dir) => forLog(comparisonLines(comparison, dir).join("\n"))],
  ["markdown", (comparison, dir) => renderComment(comparison, dir).trimEnd()],
  ["json", (comparison, dir) => quotedJson({ ...comparison, evidence: dir }, 2)],
]);

export default defineCommand<Options>({
  about: `Runs today's checks on private copies of a base and of a change, and says of each feature: regressed, proves, already
broken, proves nothing, or not compared. BASE compares the merge base with the working tree, uncommitted work included. A..B
compares two commits, and A...B starts from their merge base. A real session runs only when it is named.`,
  exits: {
    0: "nothing regressed",
    1: "something regressed; or, with --require-proof, nothing proves",
    "130, 143": "interrupted by INT or TERM",
  },
  declare: (command) =>
    declareDriving(
      command
        .argument("<base>", "the branch, tag or commit that the change started from; or A..B, or A...B")
        .argument("[feature...]", "the features to run (default: all)"),
    )
      .option("--changed", "run only what the difference can affect, and reuse a side's current results")
      .option("--baseline <run>", "as --changed, and also reuse from this run or comparison")
      .option("--coverage", "name each changed command of the product's bash that no check ran")
      .option("--require-proof", "exit 1 unless a feature proves the change")
      .option("--archive <file.tgz>", "also pack the evidence into this file")
      .option("--format <name>", `one of ${[...FORMATS.keys()].join(", ")} (default: text)`)
      .option("--json", "the same as --format json"),

  async act([written = "", ...names], options) {
    const { json, format = json ? "json" : "text" } = options;
    const render = FORMATS.get(format);
    if (!render) throw new Refusal(unknownName("format", format, FORMATS.keys()));
    if (json && format !== "json") throw new Refusal(`--json and --format ${format} ask for two formats; give one`);
    const archive = outputFile(options.archive, "--archive");
    const isOutputTaken = format !== "text";
    const challenge = await readChallenge(names, { ...options, json: isOutputTaken });
    const { suite, tree } = challenge;
    const own = [archive, wholeRun(options.baseline)].flatMap((path) =>
      path && path !== suite.checkout && isWithin(suite.checkout, path) ? relative(suite.checkout, path) : [],
    );
    const { comparison, dir } = await compare(challenge, {
      range: await readRange(tree, written),
      onlyChanged: Boolean(options.changed) || options.baseline !== undefined,
      baseline: options.baseline === undefined ? [] : await baselineSources(options.baseline),
      coverage: Boolean(options.coverage),
      outputs: [...new Set([...own, ...earlierOutputs(suite)])],
    });

    tellGithub(isOutputTaken, {
      annotations: (workspace) => comparisonAnnotations(comparison, suite, workspace ?? suite.checkout),
      summary: () => renderComment(comparison, dir),
    });
    print(render(comparison, dir));
    if (archive) await (await import("../../evidence/archive.ts")).pack(dir, archive);
    const words = comparison.features.map(({ word }) => word);
    const lacksProof = options.requireProof && !words.includes("proves");
    if (lacksProof) complain("--require-proof: no feature proves this change; make a claim that fails without it");
    return interruptStatus() ?? (words.includes("regressed") || lacksProof ? 1 : 0);
  },
});
