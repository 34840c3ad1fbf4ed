import { homedir } from "node:os";
import { join } from "node:path";
import type { SandboxPaths } from "../model/check.ts";
import type { Config } from "../model/config.ts";
import { PACKAGE_ROOT } from "../model/package.ts";

/** All that a check inherits, beside PATH and the config's `env.pass`. */
const INHERITED = ["LANG", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME"];

const SHELL_LIBRARY: string = join(PACKAGE_ROOT, "harness/api/lib.sh");

export function isPassedOn(name: string, config: Config): boolean {
  return name === "PATH" || INHERITED.includes(name) || config.env.pass.includes(name);
}

/** The caller's variables that a check gets, PATH aside. */
export function inheritedVariables(config: Config): Record<string, string> {
  const names = [...INHERITED, ...config.env.pass].filter((name) => process.env[name] !== undefined);
  return Object.fromEntries(names.map((name) => [name, process.env[name] ?? ""]));
}

/** Built from nothing: copying the caller's and deleting from it always misses something. */
export function buildEnvironment(
  paths: Omit<SandboxPaths, "env">,
  config: Config,
  own: Record<string, string>,
): Record<string, string> {
  const { userHome } = paths;
  const env: Record<string, string> = {
    TERM: "dumb",
    GIT_AUTHOR_NAME: "verify",
    GIT_AUTHOR_EMAIL: "verify@example.invalid",
    GIT_COMMITTER_NAME: "verify",
    GIT_COMMITTER_EMAIL: "verify@example.invalid",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    ...inheritedVariables(config),
    HOME: userHome,
    TMPDIR: paths.tmp,
    XDG_CONFIG_HOME: `${userHome}/.config`,
    XDG_CACHE_HOME: `${userHome}/.cache`,
    XDG_DATA_HOME: `${userHome}/.local/share`,
    XDG_STATE_HOME: `${userHome}/.local/state`,
    XDG_RUNTIME_DIR: paths.tmp,
    // The temp folder may itself be inside one of the caller's repositories.
    GIT_CEILING_DIRECTORIES: paths.dir,
    VERIFY_ROOT: paths.root,
    VERIFY_HOME: paths.home,
    VERIFY_KEEP: paths.keep,
    VERIFY_LIB: SHELL_LIBRARY,
    VERIFY_NODE: process.execPath,
    ...(config.home.env ? { [config.home.env]: paths.home } : {}),
    ...own,
  };
  for (const [name, template] of Object.entries(config.env.set)) env[name] = expandSetting(template, env);
  return env;
}

/** A value of `env.set` may also name the caller's home, where toolchains keep their files. */
export function expandSetting(template: string, env: Record<string, string>): string {
  return expand(template, { VERIFY_CALLER_HOME: homedir(), ...env });
}

/** Fills `${NAME}` from the check's environment, and leaves a name that it lacks as written. */
export function expand(template: string, env: Record<string, string>): string {
  return template.replace(/\$\{(\w+)\}/g, (written, name: string) => env[name] ?? written);
}
