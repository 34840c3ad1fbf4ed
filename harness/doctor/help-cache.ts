import { mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import * as z from "zod/mini";
import { runsFolder } from "../evidence/folder.ts";
import { sha256 } from "../evidence/seal.ts";
import { type Files, fingerprint, hashFile, hashFolder } from "../git/tree.ts";
import { CONFIG_FILE } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import { writeWhole } from "../model/write-whole.ts";
import { locateCommand } from "../sandbox/needs.ts";
import { ignoredBy, isAmong, readCheckout } from "../suite/code.ts";
import { findScripts } from "../suite/entry-points.ts";

const MOST_ENTRIES = 32;
const entriesSchema = z.array(z.object({ version: z.string(), tool: z.string(), texts: z.array(z.string()) }));
type Entry = z.infer<typeof entriesSchema>[number];

/** The help texts of one checkout's latest versions. Losing it costs only time, so no fault of its file is an error. */
export class HelpCache {
  readonly #file: string;
  readonly #entries: Entry[];
  readonly #version: string;

  /** A private copy has the cache of its `origin`, and so leaves no file of its own behind. */
  static async open(suite: Suite, origin: string = suite.checkout): Promise<HelpCache> {
    return new HelpCache(suite, await productFiles(suite), origin);
  }

  private constructor(
    private readonly suite: Suite,
    private readonly files: Files,
    origin: string,
  ) {
    const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "verify", "help");
    this.#file = join(folder, `${basename(runsFolder(origin))}.json`);
    this.#version = versionOf(suite, files);
    try {
      this.#entries = entriesSchema.parse(JSON.parse(readFileSync(this.#file, "utf8")));
    } catch {
      this.#entries = [];
    }
  }

  textsOf(tool: string): string[] | undefined {
    return this.#entries.find((entry) => entry.version === this.#version && entry.tool === tool)?.texts;
  }

  async keep(answers: readonly (readonly [tool: string, texts: string[]])[]): Promise<void> {
    if (answers.length === 0) return;
    const now = await productFiles(this.suite);
    // The build and the tool may leave files behind. After any other change, it is not known which code answered.
    if ([...this.files].some(([path, hash]) => now.get(path) !== hash)) return;
    const versions = [...new Set([this.#version, versionOf(this.suite, now)])];
    const fresh = versions.flatMap((version) => answers.map(([tool, texts]) => ({ version, tool, texts })));
    const kept = [...fresh, ...this.#entries.slice(0, MOST_ENTRIES)];
    try {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      writeWhole(this.#file, JSON.stringify(kept), { mode: 0o600, fsync: false });
    } catch {
      // The tool is asked again next time.
    }
  }
}

/** Writing a check or a feature file makes no new version of the product. */
async function productFiles(suite: Suite): Promise<Files> {
  const { checkout, config, configDir, featuresDir, checksDir, tracesDir, standInsDir } = suite;
  const places = [featuresDir, checksDir, tracesDir, join(configDir, CONFIG_FILE)];
  const ofSuite = places.map((place) => relative(checkout, place));
  const isIgnored = ignoredBy(suite);
  const { files } = await readCheckout(suite);
  const own = new Map([...files].filter(([path]) => !isAmong(ofSuite, path) && !isIgnored(path)));
  // git may ignore an entry point that no build of ours makes.
  for (const path of config.build === undefined ? findScripts(suite).values() : [])
    if (!own.has(path)) own.set(path, hashFile(join(checkout, path)) ?? "");
  return hashFolder(standInsDir, `${relative(checkout, standInsDir)}/`, own);
}

function versionOf({ config, checkout }: Suite, files: Files): string {
  const { build, commands, env, home, sources } = config;
  const programs = Object.entries(commands).map(([name, argv]) => [name, argv, locateCommand(argv, checkout)[0]]);
  const passed = env.pass.map((name) => process.env[name]);
  return sha256(JSON.stringify([fingerprint(files), build, programs, env, passed, home, sources.bin]));
}
