// A Markdown check: each block is one claim.
import { relative } from "node:path";
import { masksOf } from "../../assertions/stored-text.ts";
import { mistypedTag } from "../../assertions/tags.ts";
import type { Ending } from "../../model/check.ts";
import { describeExit } from "../../model/exit.ts";
import { LIMITS, megabytes } from "../../model/limits.ts";
import { type LostAssertion, placeOf } from "../../model/lost.ts";
import { unknownName } from "../../model/refusal.ts";
import type { Feature, Suite } from "../../model/suite.ts";
import { excerpt } from "../../model/words.ts";
import type { Job } from "../job.ts";
import { type Block, readBlocks, type Step } from "./blocks.ts";
import { faultOf } from "./header.ts";
import { type Judged, judgeStep } from "./judge.ts";
import { hasText } from "./match.ts";
import { rewriteBlock } from "./rewrite.ts";
import { commandsFolder, type Outcome, runCommands } from "./shell.ts";

type Differs = Extract<Judged, { kind: "differs" }>;

const MOST_MISSES_SHOWN = 3;

export function lintMarkdownCheck(suite: Suite, feature: Feature, rowIds: ReadonlySet<string>): LostAssertion[] {
  const blocks = blocksOrFault(suite, feature);
  if (!Array.isArray(blocks)) return [blocks];
  return blocks.flatMap(({ page, fence, text, rows }) => {
    const stranger = (rows.length > 0 ? rows : feature.proves).find((id) => !rowIds.has(id));
    const slip =
      stranger === undefined
        ? rows.length === 0 && mistypedTag(text, feature.proves, rowIds)
        : {
            problem: `a claim names an ${unknownName("row", stranger, rowIds)}`,
            cure: "mend the name, or add the row",
          };
    return slip ? [{ file: page.shown, line: fence.open + 1, ...slip }] : [];
  });
}

export async function runMarkdownCheck(job: Job): Promise<Ending> {
  const blocks = blocksOrFault(job.prepared.suite, job.feature);
  if (!Array.isArray(blocks)) {
    job.emit({ type: "lost", lost: blocks });
    return { kind: "completed" };
  }
  const claims = new BlockClaims(job, blocks);
  const commands = blocks.flatMap(({ steps }) => steps.map(({ command }) => command));
  const exit = await runCommands(job, commands, (outcome) => claims.hear(outcome));
  // A trap may hang after the last command.
  if (exit.kind === "timed out" && claims.ending.kind === "completed")
    return { kind: "faulted", reason: describeExit(exit) };
  return claims.ending;
}

function blocksOrFault(suite: Suite, feature: Feature): Block[] | LostAssertion {
  try {
    return readBlocks(suite, feature);
  } catch (error) {
    return faultOf(error, relative(suite.configDir, feature.file));
  }
}

/** Takes the outcomes of the commands in order, and makes a block's claim when its last one has come. */
class BlockClaims {
  ending: Ending = { kind: "completed" };
  readonly #steps: { block: Block; step: Step }[];
  #heard = 0;
  #misses: { step: Step; detail: string; missing?: string }[] = [];
  #outputs = new Map<Step, Differs>();
  /** After a command that went wrong, later output may show only that, so none is written. */
  #mayRewrite: boolean;

  constructor(
    private readonly job: Job,
    blocks: readonly Block[],
  ) {
    this.#steps = blocks.flatMap((block) => block.steps.map((step) => ({ block, step })));
    this.#mayRewrite = job.rewrite !== undefined;
  }

  hear(outcome: Outcome): void {
    const { block, step } = this.#steps[this.#heard++] as { block: Block; step: Step };
    const { exit, missing, endedShell } = outcome;
    if (exit.kind === "stopped" || exit.kind === "not started") {
      this.ending = { kind: "environment", reason: exit.kind === "stopped" ? "interrupted" : describeExit(exit) };
      return;
    }
    const { sandbox, redactor, emit } = this.job;
    const place = placeOf({ file: block.page.shown, line: step.at + 1 });
    const isLast = this.#heard === this.#steps.length;
    const around = { masks: masksOf(sandbox.paths), commands: commandsFolder(this.job), redact: redactor.text, isLast };
    const judged = judgeStep(step, outcome, around);
    if (step.output.length > 0 && !hasText(step.output))
      emit({ type: "warning", text: `${place}: the expected output is only "...", so this asserts only the status` });

    const obstacle = judged.kind === "differs" && this.#mayRewrite ? this.#obstacle(judged) : undefined;
    if (judged.kind === "unsound") this.#mayRewrite = false;
    if (judged.kind === "differs" && this.#mayRewrite && !obstacle) {
      this.#outputs.set(step, judged);
      if (judged.output.some((line) => typeof line === "string" && line.includes("...")))
        emit({ type: "warning", text: `${place}: its output has three dots, which from now on stand for any text` });
      if (exit.kind === "exited" && exit.status !== step.status)
        emit({ type: "warning", text: `${place}: its status was ${step.status}, and is now ${exit.status}` });
    } else if (judged.kind !== "held") {
      const lines = [`${place}: $ ${excerpt(step.command, 300)}`, judged.detail, ...(obstacle ? [obstacle] : [])];
      this.#misses.push({ step, missing, detail: lines.join("\n") });
    }
    if (exit.kind !== "exited") this.ending = { kind: "faulted", reason: `${describeExit(exit)}, at ${place}` };
    else if (endedShell && !isLast)
      this.ending = { kind: "faulted", reason: `its shell ended at ${place}, so the later commands did not run` };
    if (endedShell || step === block.steps.at(-1)) this.#claim(block);
  }

  #obstacle({ output }: Differs): string | undefined {
    const text = output.filter((line) => typeof line === "string").join("\n");
    if (text.length > LIMITS.markdownBytes / 2)
      return `not updated: it is over ${megabytes(LIMITS.markdownBytes / 2)}; write ... for most of it`;
    return this.job.redactor.text(text) === text ? undefined : "not updated: it holds a secret; write ... in its place";
  }

  #claim(block: Block): void {
    const { emit, feature, rewrite } = this.job;
    const { text, rows, page, fence } = block;
    const [misses, id, namesRows] = [this.#misses, `block ${this.#heard}`, rows.length > 0];
    const details = misses.slice(0, MOST_MISSES_SHOWN).map(({ detail }) => detail);
    const claim = { ok: misses.length === 0, text, rows: namesRows ? rows : feature.proves };
    emit({ type: "claim", ...claim, namesRows, id, detail: details.join("\n") || undefined });
    const line = (misses[0]?.step.at ?? fence.open) + 1;
    emit({ type: "places", places: { [id]: placeOf({ file: page.shown, line }) } });
    for (const { step, missing } of misses.filter((miss) => miss.missing !== undefined)) {
      const cure = "give its path, put it on PATH in an earlier block, or name it in needs";
      const lost = { file: page.shown, line: step.at + 1, problem: `there is no command ${missing}`, cure };
      emit({ type: "lost", lost, spoils: id });
    }
    if (rewrite && text.startsWith("TODO:")) {
      // `--update` would make the blank that `verify new` wrote pass.
      emit({
        type: "fault",
        reason: `${placeOf({ file: page.shown, line })}: its heading is still a TODO; say there what holds`,
      });
    } else if (this.#outputs.size > 0 || claim.ok) rewrite?.(rewriteBlock(block, this.#outputs));
    [this.#misses, this.#outputs] = [[], new Map()];
  }
}
