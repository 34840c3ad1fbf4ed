import { randomBytes } from "node:crypto";
import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, isAbsolute, join, relative, resolve } from "node:path";
import { sha256 } from "../evidence/seal.ts";
import { fingerprint, hashFile, hashFolder } from "../git/tree.ts";
import type { Machine } from "../model/inputs.ts";
import { ownVersion } from "../model/package.ts";
import { callerPath, isWithin } from "../model/paths.ts";
import type { Suite } from "../model/suite.ts";
import { inheritedVariables } from "./environment.ts";
import { findProgram, suiteHasProgram } from "./needs.ts";

/** Above this a program is told by its size and time, since hashing it would take longer than most checks. */
const LARGEST_HASHED_BYTES = 16 * 1024 * 1024;

const PROFILE_STAND_INS = "behind the profile's stand-ins";

/** What the checks of a suite have around them now. Each program is looked at once. */
export class MachineProbe {
  readonly #programs = new Map<string, string>();
  readonly #hasProgram: (name: string) => boolean;

  /** `origin` is the user's checkout, which their variables may name, where the suite is aimed at a copy of it. */
  constructor(
    private readonly suite: Suite,
    private readonly origin: string = suite.checkout,
  ) {
    this.#hasProgram = suiteHasProgram(suite);
  }

  /** The programs that every check depends on. */
  get common(): string[] {
    const { config, profile } = this.suite;
    const firsts = Object.values({ ...profile.tools, ...config.commands }).map(([program = ""]) => program);
    const isInstalled = (word: string): boolean => isAbsolute(word) && !isWithin(this.suite.checkout, word);
    return [
      ...new Set([
        "bash",
        "node",
        ...firsts.filter((program) => !program.includes("/")),
        ...Object.values(config.commands).flat().filter(isInstalled),
        ...(profile.standIns ? [PROFILE_STAND_INS] : []),
      ]),
    ];
  }

  describe(needs: readonly string[], salt: string = randomBytes(16).toString("hex")): Machine {
    const { config } = this.suite;
    const hash = (value: string): string => sha256(`${salt}\0${value.replaceAll(this.origin, "\0")}`).slice(0, 32);
    const variables = Object.entries({
      ...inheritedVariables(config),
      PATH: callerPath().map(this.#portable).join(delimiter),
      // No variable, but every check inherits it as it does those.
      umask: process.umask().toString(8),
    });
    return {
      salt,
      variables: Object.fromEntries(variables.map(([name, value]) => [name, hash(value)])),
      programs: Object.fromEntries([...this.common, ...needs].map((name) => [name, this.identify(name)])),
      platform: `${process.platform} ${process.arch}`,
      verify: ownVersion(),
    };
  }

  /** A need with a slash is a file of the checkout, of which only its being there counts. */
  identify(need: string): string {
    const identity = this.#programs.get(need) ?? this.#look(need);
    this.#programs.set(need, identity);
    return identity;
  }

  /** Another machine has its own clone, home and temp folder on PATH, as under `npm run`. */
  readonly #portable = (entry: string): string => {
    const places = Object.entries({ checkout: this.origin, home: homedir(), temp: tmpdir() });
    const [name, place] = places.find(([, folder]) => resolve(folder) !== "/" && isWithin(folder, entry)) ?? [];
    return place === undefined ? entry : `\0${name}/${relative(place, entry)}`;
  };

  #look(need: string): string {
    if (need === PROFILE_STAND_INS) return fingerprint(hashFolder(this.suite.profile.standIns ?? ""));
    const isInstalled = isAbsolute(need) && statSync(need, { throwIfNoEntry: false })?.isFile();
    if (need.includes("/") && !isInstalled) return existsSync(join(this.suite.checkout, need)) ? "there" : "missing";
    const file = isInstalled ? need : findProgram(need);
    if (!file) return this.#hasProgram(need) ? "supplied" : "missing";
    // TypeScript checks run in our own Node, and scripts in the first on PATH.
    const own = need === "node" ? `${process.version} ` : "";
    const real = realpathSync(file);
    if (real === process.execPath) return own.trim() || process.version;
    const { size, mtimeMs } = statSync(real);
    return own + ((size <= LARGEST_HASHED_BYTES && hashFile(real)) || `${size} bytes at ${mtimeMs}`);
  }
}
