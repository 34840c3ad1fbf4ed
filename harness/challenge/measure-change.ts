// `compare --coverage`. Measuring changes how bash runs a script, so it has a run of its own, which nothing is judged by.
import { nodesIn } from "../assertions/shell-script.ts";
import { changedCommands } from "../coverage/changed-commands.ts";
import { Measurement } from "../coverage/measurement.ts";
import type { ScriptCommand } from "../coverage/script-commands.ts";
import { textAt } from "../git/history.ts";
import type { ChangedCommand, ChangedScript } from "../model/comparison.ts";
import { commandsOf, type MeasuredCommand } from "../model/coverage.ts";
import type { FeatureResult } from "../model/result.ts";
import { someOf } from "../model/words.ts";
import { readCheckout } from "../suite/code.ts";
import { takeStamps, touchedSince } from "../usage/stamps.ts";
import { surveyOf } from "../usage/survey.ts";
import type { Challenge, Copies } from "./copies.ts";
import { wentAlike } from "./earlier.ts";
import type { ProductChange } from "./product-change.ts";
import type { Range } from "./range.ts";
import type { DrivenSide } from "./round.ts";

const COMMAND_CHARACTERS = 160;
const BRANCHING = new Set(["If", "Case", "While", "For"]);

/** Runs the features that can have used a changed script once more on the change, until every changed command has run. */
export async function measureChange(
  challenge: Challenge,
  copies: Copies,
  range: Range,
  { changed, renamed }: ProductChange,
  judged: DrivenSide,
): Promise<ChangedScript[]> {
  const { redactor } = copies.evidence;
  const copy = await copies.copy(range.change.commit);
  copies.ignored.lendTo(copy.top);
  const isBuilt = !judged.failure && (await copies.build(copy)).ok;
  const { suite } = copy;
  const survey = surveyOf(suite, (await readCheckout(suite)).files);
  const measurement = new Measurement(suite, survey);
  const scripts = new Map<string, ScriptCommand[]>();
  for (const path of changed.filter((one) => measurement.paths.has(one))) {
    const script = measurement.scriptAt(path);
    const before = await textAt(challenge.suite.checkout, range.base.commit, renamed.get(path) ?? path);
    const commands = "commands" in script ? changedCommands(before, script.commands) : undefined;
    if (commands?.length !== 0) scripts.set(path, commands ?? []);
  }

  const mayUse = ({ outcome, ran }: FeatureResult, path: string): boolean =>
    (outcome !== "skipped" || ran?.length !== 0) && (!survey.watched.has(path) || (ran?.includes(path) ?? true));
  const users = [...judged.results.values()].filter((result) =>
    [...scripts].some(([path, commands]) => commands.length > 0 && mayUse(result, path)),
  );
  // A real session is too dear to hold again. The quickest go first, since the rest may not be needed.
  const due = users.filter(({ grade }) => isBuilt && grade !== "session").sort((a, b) => a.ms - b.ms);
  const stamps = takeStamps(suite.checkout, scripts.keys());
  const results = await copies.drive(
    suite,
    due.flatMap(({ name }) => challenge.features.filter((feature) => feature.name === name)),
    "measured",
    {
      measurement,
      commit: range.change.commit ?? challenge.tree.commit,
      stopsRun: () => [...scripts.values()].flat().every((one) => measurement.featuresThatRan(one).length > 0),
    },
  );
  const coverage = measurement.coverage(redactor, touchedSince(suite.checkout, stamps));
  const measured = new Map(results.map((result) => [result.name, result]));

  /** A feature that was not measured as it was judged may have run what was not seen. */
  const whyUnsure = (path: string): string | undefined => {
    const missed = users.filter((user) => {
      const again = measured.get(user.name);
      return mayUse(user, path) && !(again && wentAlike(again, user));
    });
    if (challenge.signal.aborted) return "the measurement was interrupted";
    const names = someOf(missed.map(({ name }) => name));
    if (missed.length === 0) return undefined;
    return missed.every(({ grade }) => grade === "session")
      ? `a real session is not measured: ${names}`
      : `${names} did not go the same way when measured`;
  };

  return [...scripts].map(([path, commands]): ChangedScript => {
    const [script, file] = [measurement.scriptAt(path), coverage.files[path]];
    const notMeasurable = coverage.notMeasurable[path] ?? (isBuilt ? undefined : "the change did not build");
    const seen = new Map<number, MeasuredCommand>(file ? commandsOf(file).map((one) => [one.start, one]) : []);
    const unsure = whyUnsure(path);
    const describe = ({ node, from, to }: ScriptCommand): ChangedCommand[] => {
      if (!("commands" in script)) return [];
      const parsed = script.commands.script;
      const state = (!notMeasurable && seen.get(node.pos)?.state) || "not measurable";
      // It counts as one command, though the changed line may be in a branch that was not taken.
      const hidesBranches = from < to && nodesIn(node).some(({ type }) => BRANCHING.has(type));
      const text = redactor.text((file?.source ?? parsed.text).slice(node.pos, node.end));
      return [
        {
          line: parsed.lineOf(node),
          lastLine: parsed.lineOf({ pos: node.end - 1 }),
          text: startOf(text),
          state: (state === "ran" ? hidesBranches : unsure) ? "not measurable" : state,
        },
      ];
    };
    const described = commands.flatMap(describe);
    const isWhole = described.every(({ state }) => state === "ran");
    return { path, commands: described, notMeasurable, doubt: isWhole ? undefined : (unsure ?? file?.doubt) };
  });
}

function startOf(command: string): string {
  const characters = [...command.replace(/\s*\\?\n\s*/g, " ")];
  return characters.slice(0, COMMAND_CHARACTERS).join("") + (characters.length > COMMAND_CHARACTERS ? " ..." : "");
}
