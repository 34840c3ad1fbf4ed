// Which mutants a change calls for, and which features can notice each.
import { changedCommands } from "../coverage/changed-commands.ts";
import type { Measurement } from "../coverage/measurement.ts";
import { productScripts } from "../coverage/product-scripts.ts";
import { sha256 } from "../evidence/seal.ts";
import { changedBetween, filesAt, textAt } from "../git/history.ts";
import { findRenames } from "../git/renames.ts";
import { Present } from "../history/present.ts";
import { readStanding } from "../history/read-standing.ts";
import { isCurrent, standingResult } from "../history/standing.ts";
import type { FeatureResult } from "../model/result.ts";
import type { Feature } from "../model/suite.ts";
import { plural } from "../model/words.ts";
import type { Challenge } from "./copies.ts";
import type { Mutation } from "./mutations.ts";
import { mutationOf } from "./mutations.ts";

export interface Mutant {
  path: string;
  line: number;
  /** The command, on one short line. */
  command: string;
  mutation: Mutation;
  /** The control results of the features that ran it, the likeliest to notice first. */
  controls: FeatureResult[];
}

/** The product's scripts that differ from the commit, and the features that are not known to leave them alone. */
export async function findChange(
  { suite, tree, ledger, features }: Challenge,
  commit: string,
): Promise<{ paths: string[]; features: Feature[] }> {
  const present = new Present(suite, tree, ledger.rows);
  const differing = new Set(await changedBetween(commit, tree));
  const paths = productScripts(suite, present.survey).filter((path) => differing.has(path));
  const standing = readStanding(present);
  const mayRunThem = ({ name }: Feature): boolean => {
    const known = standingResult(standing, name);
    if (!known || !isCurrent(known) || known.result.outcome === "skipped") return true;
    return paths.some((path) => !present.survey.watched.has(path) || (known.result.ran?.includes(path) ?? true));
  };
  return { paths, features: paths.length > 0 ? features.filter(mayRunThem) : [] };
}

export async function planMutants(
  { suite, tree, ledger }: Challenge,
  { commit, paths }: { commit: string; paths: readonly string[] },
  measurement: Measurement,
  controls: ReadonlyMap<string, FeatureResult>,
): Promise<{ mutants: Mutant[]; notes: string[] }> {
  const mutants: Mutant[] = [];
  const notes: string[] = [];
  const sources = new Map(ledger.rows.map(({ id, source }) => [id, source]));
  const base = { commit, files: await filesAt(tree.root, commit) };
  const renamed = await findRenames(tree.root, base, { files: tree.files }, paths);
  let [changed, ran] = [0, 0];
  for (const path of paths) {
    const read = measurement.scriptAt(path);
    if ("why" in read) {
      notes.push(`# not measurable: ${path}: ${read.why}`);
      continue;
    }
    const { script } = read.commands;
    const source = `bin:${measurement.entryPointAt(path)}`;
    const isAbout = ({ claims }: FeatureResult): number =>
      Number(claims.some(({ rows }) => rows.some((id) => sources.get(id) === source)));
    const before = await textAt(suite.checkout, commit, renamed.get(path) ?? path);
    for (const command of changedCommands(before, read.commands)) {
      const runners = measurement.featuresThatRan(command).flatMap((name) => controls.get(name) ?? []);
      changed++;
      if (runners.length === 0) continue;
      ran++;
      const mutation = mutationOf(command.node, script);
      runners.sort((a, b) => isAbout(b) - isAbout(a) || a.ms - b.ms);
      if (mutation)
        mutants.push({ path, line: command.from, command: script.quote(command.node), mutation, controls: runners });
    }
  }
  notes.push(`# ${plural(changed, "command")} changed, of which ${ran} ran and ${mutants.length} can be mutated`);
  // In an order that favours no script, so that what fits in the budget is a fair sample.
  const ranks = new Map(mutants.map((one) => [one, sha256(`${one.path}:${one.line}:${one.command}`)]));
  return { mutants: mutants.sort((a, b) => (ranks.get(a) ?? "").localeCompare(ranks.get(b) ?? "")), notes };
}
