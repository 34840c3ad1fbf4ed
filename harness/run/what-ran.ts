import { basename, relative } from "node:path";
import type { Files } from "../git/tree.ts";
import type { SandboxPaths } from "../model/check.ts";
import { isWithin } from "../model/paths.ts";
import type { Claim } from "../model/result.ts";
import { type Row, splitSource } from "../model/row.ts";
import type { Feature, Suite } from "../model/suite.ts";
import type { Survey } from "../model/survey.ts";
import { standInFolders } from "../sandbox/needs.ts";
import type { Sighting } from "../sandbox/observe.ts";
import { findScripts } from "../suite/entry-points.ts";
import { type Reached, reachIn } from "../usage/reach.ts";
import { surveyOf } from "../usage/survey.ts";
import { suitePathsIn } from "../usage/used.ts";

/** Says which of one tree's files a check ran. */
export class Observer {
  readonly survey: Survey;
  readonly #reach: ReturnType<typeof reachIn>;
  readonly #entryPoints: Map<string, string>;
  readonly #isSuites: (path: string) => boolean;

  constructor(
    private readonly suite: Suite,
    files: Files,
  ) {
    this.survey = surveyOf(suite, files);
    this.#reach = reachIn(suite, this.survey);
    this.#entryPoints = findScripts(suite);
    this.#isSuites = suitePathsIn(suite, this.survey);
  }

  /** Scripts in `copies` count as the checkout's. */
  reached(feature: Feature, { scripts, inline }: Sighting, paths: SandboxPaths, copies: readonly string[]): Reached {
    const notOurs = [paths.standIns, ...standInFolders(this.suite), this.suite.checksDir];
    const seen = [...new Set(scripts)]
      .filter((script) => !notOurs.some((dir) => isWithin(dir, script)))
      .flatMap((script) => this.#pathsOf(script, [...copies, this.suite.checkout]))
      .filter((path) => !this.#isSuites(path));
    return this.#reach({ scripts: seen, inline, check: feature.kind === "trace" ? undefined : feature.file });
  }

  /** What `FeatureResult.ran` holds. With nothing, every script counts as used. */
  listed(
    { grade }: Feature,
    reached: Reached,
    claims: readonly Claim[],
    rows: ReadonlyMap<string, Row>,
  ): string[] | undefined {
    const { ran, read, blindedBy, named } = reached;
    // An agent can ask for a script that no file names.
    if (blindedBy && (!named || grade === "session")) return undefined;
    const claimed = blindedBy
      ? claims.flatMap((claim) => claim.rows.flatMap((id) => this.#scriptOf(rows.get(id)) ?? []))
      : [];
    return [...new Set([...(named ?? ran), ...read, ...claimed])]
      .filter((path) => this.survey.watched.has(path))
      .sort();
  }

  /** Notes on each claim that held the rows whose script would have been seen, had it run. */
  markUnearned(
    { ran, blindedBy }: Reached,
    idleCommands: ReadonlySet<string>,
    claims: readonly Claim[],
    rows: ReadonlyMap<string, Row>,
  ): void {
    const didNotRun = (id: string): boolean => {
      const { kind, target } = splitSource(rows.get(id)?.source ?? "");
      if (kind === "bin" && idleCommands.has(target) && !this.#entryPoints.has(target)) return true;
      const script = this.#scriptOf(rows.get(id));
      return script !== undefined && this.survey.watched.has(script) && !ran.has(script);
    };
    for (const claim of blindedBy ? [] : claims) {
      const unearned = claim.ok ? claim.rows.filter(didNotRun) : [];
      if (unearned.length > 0) claim.unearned = unearned;
    }
  }

  #scriptOf(row: Row | undefined): string | undefined {
    const { kind, target } = splitSource(row?.source ?? "");
    const isScript = kind === "bin" && !Object.hasOwn(this.suite.config.commands, target);
    return isScript ? this.#entryPoints.get(target) : undefined;
  }

  #pathsOf(script: string, roots: readonly string[]): string[] {
    const own = roots.map((root) => relative(root, script)).filter((path) => this.survey.checkout.has(path));
    if (own.length > 0) return own;
    // It may be in a clone or a copy that the product made.
    const namesakes = [...this.survey.watched].filter((path) => basename(path) === basename(script));
    const closest = namesakes.filter((path) => script.endsWith(`/${path}`));
    return closest.length > 0 ? closest : namesakes;
  }
}
