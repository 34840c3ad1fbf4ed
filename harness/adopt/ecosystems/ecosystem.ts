import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Config } from "../../model/config.ts";
import type { Product } from "../product.ts";

/** What one language's files say of a product. It may refuse a manifest that is malformed. */
export type Ecosystem = (product: Product) => Found;

export interface Found {
  commands?: Command[];
  build?: string;
  /** The build and the tests write in the product's `buildDir`. */
  usesBuildDir?: boolean;
  env?: Config["env"];
  /** Scripts that are the maintainers' tools, and no entry points. */
  chores?: string[];
  tests?: TestFile[];
  /** What the user has to do, or to know. */
  warnings?: string[];
}

export interface Command {
  name: string;
  argv: string[];
  /** The file that declares it. */
  from: string;
  /** The script that it starts, which so needs no row of its own. */
  script?: string;
  /** It exists only after the build. */
  isBuilt?: boolean;
}

export interface TestFile {
  file: string;
  runner: string;
  /** As in a check's `# needs:`. */
  needs: string[];
  /** Lines of shell, which start in the checkout. */
  lines: string[];
  /** Its tests may call the product's functions, so that no start of a command is seen. */
  loadsCode?: boolean;
}

/** Where a check has its runner write JUnit XML, as a word of shell. */
export const REPORT = '"$TMPDIR/report.xml"';

/** A path of the checkout, as a value of `env.set`. */
export function inRoot(path: string): string {
  return join("${VERIFY_ROOT}", path);
}

/**
 * A check has a throwaway HOME, where a toolchain would not find its files. `homes` gives each variable's default, from
 * the caller's home. The config names no path of this machine, so that it can be committed.
 */
export function toolchainEnv(homes: Record<string, string>, passed: readonly string[] = []): Config["env"] {
  const all = { ...homes, ASDF_DATA_DIR: ".asdf", MISE_DATA_DIR: ".local/share/mise" };
  const defaults = Object.entries(all).filter(
    ([name, path]) => !process.env[name] && existsSync(join(homedir(), path)),
  );
  return {
    pass: [...Object.keys(all), ...passed].filter((name) => process.env[name]),
    set: Object.fromEntries(defaults.map(([name, path]) => [name, `\${VERIFY_CALLER_HOME}/${path}`])),
  };
}

export function withSet({ pass, set }: Config["env"], more: Record<string, string>): Config["env"] {
  return { pass, set: { ...set, ...more } };
}

/** A path as one word of a command, which no program takes for an option. */
export function asOperand(path: string): string {
  return path.startsWith("-") ? `./${path}` : path;
}
