import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { fillHoles } from "../ledger/fill.ts";
import { readLedger } from "../ledger/ledger.ts";
import type { ConfigFile } from "../model/config.ts";
import { CONFIG_FILE } from "../model/paths.ts";
import { Refusal } from "../model/refusal.ts";
import type { LoadWith, SuiteTemplate } from "../model/template.ts";
import { plural, someOf } from "../model/words.ts";
import { whyNoConfinement } from "../sandbox/confine.ts";
import type { BuiltIn } from "../suite/load.ts";
import { loadSuite } from "../suite/load.ts";

/** What a new suite puts in its folder. None of it may be there already. */
const SUITE_NAMES = [
  "behaviors.tsv",
  "behaviors.lock",
  "features",
  "verification",
  "traces",
  "docs",
  "gaps.md",
  "README.md",
  ".build",
];

/** Writes a config and a suite, and returns what to tell the user. If that fails, nothing is left. */
export async function startSuite(
  checkout: string,
  named: string | undefined,
  template: SuiteTemplate,
  builtIn: BuiltIn,
): Promise<string[]> {
  const dir = resolve(checkout, named ?? template.folder);
  const suite = relative(checkout, dir) || ".";
  const taken =
    existsSync(dir) &&
    (existsSync(`${dir}/`) ? readdirSync(dir).filter((name) => SUITE_NAMES.includes(name)) : ["a file"]);
  if (taken && taken.length > 0)
    throw new Refusal(`${dir} is taken (${someOf(taken)}); name another folder: verify init DIR`);

  const { confine = true, ...guessed } = template.config(checkout);
  const config: ConfigFile = { suite, ...guessed };
  const unconfined = await whyNoConfinement();
  if (!unconfined) config.confine = confine;
  const writeConfig = (): void => writeFileSync(join(checkout, CONFIG_FILE), `${JSON.stringify(config, null, 2)}\n`);
  const madeFolder = mkdirSync(dir, { recursive: true });
  try {
    template.write(dir, checkout);
    const setSources = (sources: ConfigFile["sources"]): void => {
      config.sources = sources && Object.keys(sources).length > 0 ? sources : undefined;
    };
    const load: LoadWith = (sources) => {
      setSources(sources);
      writeConfig();
      return loadSuite(checkout, checkout, builtIn);
    };
    const { loaded, sources } = (await template.complete?.(load)) ?? { ...config, loaded: await load(config.sources) };
    setSources(sources);
    await fillHoles(loaded, template.ref);
    const { rows, holes, warnings } = readLedger(loaded);
    if (holes.gone.size > 0) config.holes = "count";
    writeConfig();
    return [
      `wrote ${CONFIG_FILE}: ${JSON.stringify(config)}`,
      `wrote ${join(suite, "behaviors.tsv")}, with ${plural(rows.length, "behavior")} and ${plural(loaded.features.length, "feature")}`,
      ...warnings.map((warning) => `warn - ${warning}`),
      ...(holes.gone.size > 0
        ? [
            `warn - this version lacks the source of ${plural(holes.gone.size, "row")}; once \`verify check\` is clean, drop "holes" from the config`,
          ]
        : []),
      ...(unconfined ? [`warn - its checks will not be confined: ${unconfined}`] : []),
      ...template.notes(checkout, suite),
    ];
  } catch (error) {
    const written = madeFolder ? [madeFolder] : SUITE_NAMES.map((name) => join(dir, name));
    for (const path of [...written, join(checkout, CONFIG_FILE)]) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}
