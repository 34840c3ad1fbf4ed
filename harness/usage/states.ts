import { basename, isAbsolute } from "node:path";
import { isWithin } from "../model/paths.ts";
import type { Doubt, ScriptState } from "../model/script-state.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { Reach } from "./reach.ts";
import { endsInName, literalOf } from "./shell-words.ts";
import type { Starts } from "./starts.ts";
import { realPathOf } from "./starts.ts";
import { isPlainBash } from "./survey.ts";

/** All that is known of one attempt at a check. */
export interface Observed {
  suite: Suite;
  feature: Feature;
  starts: Starts;
  reach: Reach;
  /** What puts every script in doubt. */
  doubtOfAll?: Doubt;
  /** A product's own tests ran, and those may load its code in place of starting a command. */
  hasTests: boolean;
  commands: Record<string, string[]>;
  isShim(path: string): boolean;
}

const RAN: ScriptState = { state: "ran" };
const DID_NOT_RUN: ScriptState = { state: "did not run" };

/** An entry point is a script, which `file` is the real path of, or one of the config's commands, or both. */
export function entryPointState(name: string, file: string | undefined, observed: Observed): ScriptState {
  const states = [
    ...(file ? [scriptState(file, observed)] : []),
    ...(Object.hasOwn(observed.commands, name) ? [commandState(name, observed)] : []),
  ];
  return (
    states.find(({ state }) => state === "ran") ?? states.find(({ state }) => state === "not observed") ?? DID_NOT_RUN
  );
}

/** The files of the checkout that a command names. With none, it may well run an installed copy. */
export function filesOfCommand(argv: readonly string[], checkout: string): string[] {
  return argv.filter((word) => isAbsolute(word) && isWithin(checkout, word));
}

/** Whether anything leads a command to the checkout: one of its words, or a search path such as PYTHONPATH. */
export function leadsToCheckout(argv: readonly string[], { checkout, config }: Suite): boolean {
  const isSearchPath = ([name, value]: [string, string]): boolean =>
    /(PATH|LIB)$/.test(name) && value.includes("${VERIFY_ROOT}");
  return (
    argv.some((word) => word.includes(checkout) || word.includes("VERIFY_ROOT")) ||
    Object.entries(config.env.set).some(isSearchPath)
  );
}

/** Why an entry point may have had starts besides those that were seen. */
export function unseenStartOf(name: string, file: string | undefined, observed: Observed): Doubt | undefined {
  const ofScript = file === undefined ? undefined : doubtOfScript(file, observed);
  if (ofScript || !Object.hasOwn(observed.commands, name)) return ofScript;
  const { suite, feature, reach, commands, doubtOfAll, hasTests } = observed;
  if (doubtOfAll) return doubtOfAll;
  if (reach.hider) return { cause: "hook dropped", by: reach.hider.label };
  const argv = commands[name] ?? [];
  const files = filesOfCommand(argv, suite.checkout).map((one) => realPathOf(one) ?? one);
  if (files.length > 0 && files.every((one) => !doubtOfScript(one, observed))) return undefined;
  // The command's own name, which is often its program's too, leads to our script.
  const isSpelt = (one: string): boolean => isSpeltByCheck(basename(one), reach, name);
  const mayGoRound =
    feature.grade === "session" || hasTests || (files.length > 0 ? files : argv.slice(0, 1)).some(isSpelt);
  return mayGoRound ? { cause: "round" } : undefined;
}

function scriptState(file: string, observed: Observed): ScriptState {
  if (observed.starts.ran.has(file)) return RAN;
  const doubt = doubtOfScript(file, observed);
  return doubt ? { state: "not observed", ...doubt } : DID_NOT_RUN;
}

function doubtOfScript(file: string, { starts, reach, doubtOfAll }: Observed): Doubt | undefined {
  if (!isPlainBash(file)) return { cause: "not bash" };
  const gone = starts.gone.get(file);
  return reach.doubts.get(file) ?? doubtOfAll ?? (gone ? { cause: "gone", by: gone } : undefined);
}

/** A command starts through a bash script of ours. A check may also go round that, to the command's own files. */
function commandState(name: string, observed: Observed): ScriptState {
  const { suite, feature, starts, reach, commands, isShim, doubtOfAll } = observed;
  const argv = commands[name] ?? [];
  const wasCalled = [...starts.called.keys()].some((path) => basename(path) === name && isShim(path));
  if (wasCalled) return leadsToCheckout(argv, suite) ? RAN : { state: "not observed", cause: "outside" };
  if (doubtOfAll) return { state: "not observed", ...doubtOfAll };
  if (reach.hider) return { state: "not observed", cause: "hook dropped", by: reach.hider.label };

  const files = filesOfCommand(argv, suite.checkout).map((file) => realPathOf(file) ?? file);
  // Commands often share one program, and then a start of it through another of them says nothing of this one.
  const mayGoRound =
    feature.grade === "session" ||
    observed.hasTests ||
    (files.length > 0 ? files : argv.slice(0, 1)).some((file) => isSpeltByCheck(basename(file), reach));
  if (!mayGoRound) return DID_NOT_RUN;
  const isOnlyItsFile = argv.at(-1) !== undefined && files.includes(realPathOf(argv.at(-1) ?? "") ?? "");
  const states = files.map((file) => scriptState(file, observed));
  if (states.length > 0 && states.every(({ state }) => state === "did not run")) return DID_NOT_RUN;
  return isOnlyItsFile && states.every(({ state }) => state === "ran")
    ? RAN
    : { state: "not observed", cause: "round" };
}

/** Whether a word of the check, or of what it takes in, may end in this name. */
function isSpeltByCheck(name: string, { texts }: Reach, except?: string): boolean {
  return [...texts].some(
    ({ isCheck, reading }) =>
      isCheck &&
      reading.references.some(
        ({ word }) => endsInName(word, name) && (except === undefined || literalOf(word) !== except),
      ),
  );
}
