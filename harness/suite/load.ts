import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { CONFIG_FILE } from "../model/paths.ts";
import { messageOf, Refusal, unknownName } from "../model/refusal.ts";
import type { CheckKind, Profile, Suite } from "../model/suite.ts";
import { readConfig, validateConfig, withDefaults } from "./config.ts";
import { findChecks, pairFeatures } from "./features.ts";

/** What the floors above bring to the reading of a suite. */
export interface BuiltIn {
  profiles: readonly Profile[];
  checkKinds: readonly CheckKind[];
}

/** Reads the suite whose config is in `configDir`. */
export async function loadSuite(
  configDir: string,
  checkout: string,
  { profiles, checkKinds }: BuiltIn,
): Promise<Suite> {
  const own = readConfig(join(configDir, CONFIG_FILE));
  const profile = await loadProfile(own.profile, configDir, profiles);
  const config = withDefaults(own, profile.defaults);
  const written = resolve(configDir, config.suite);
  const dir = existsSync(written) ? realpathSync(written) : written;
  const folders = {
    configDir,
    featuresDir: join(dir, "features"),
    checksDir: join(dir, "verification"),
    tracesDir: join(dir, "traces"),
  };
  return {
    checkout,
    ...pathsIn(dir),
    config,
    profile,
    ...folders,
    ...pairFeatures(folders, findChecks(folders, checkKinds, checkout)),
    checkKinds,
    keepsReceipts: true,
  };
}

async function loadProfile(name: string | undefined, configDir: string, builtIn: readonly Profile[]): Promise<Profile> {
  if (name === undefined) return { name: "none" };
  const known = builtIn.find((profile) => profile.name === name);
  if (known) return known;
  const file = resolve(configDir, name);
  if (!/[./]/.test(name)) {
    const names = builtIn.map((profile) => profile.name);
    throw new Refusal(
      `${join(configDir, CONFIG_FILE)}: ${unknownName("profile", name, names)} Your own is a path to a TypeScript module`,
    );
  }
  if (!existsSync(file)) throw new Refusal(`${join(configDir, CONFIG_FILE)}: the profile ${file} does not exist`);
  const { importDefault } = await import("./typescript.ts");
  const loaded = await importDefault(file).catch((error) => {
    throw new Refusal(`the profile ${file} does not load: ${messageOf(error)}`);
  });
  if (typeof loaded !== "object" || loaded === null) throw new Refusal(`${file} must export a profile as its default`);
  const profile: Profile = { name, ...loaded };
  return { ...profile, defaults: validateConfig(profile.defaults ?? {}, `${file}: defaults`) };
}

export function pathsIn(dir: string): Pick<Suite, "dir" | "ledgerFile" | "lockFile" | "standInsDir"> {
  return {
    dir,
    ledgerFile: join(dir, "behaviors.tsv"),
    lockFile: join(dir, "behaviors.lock"),
    standInsDir: join(dir, "stand-ins"),
  };
}
