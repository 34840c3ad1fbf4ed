import * as z from "zod/mini";
import type { Config, ConfigFile } from "../model/config.ts";
import { AGENT_NAMES, TERMINAL_NAMES } from "../model/config.ts";
import { NAME } from "../model/row.ts";
import { isQuickGlob } from "./globs.ts";
import { readJson } from "./json.ts";
import { SOURCE_KINDS } from "./sources/table.ts";
import { validate } from "./validate.ts";

const text = z.string().check(z.minLength(1));
const texts = z.array(text);
const argv = texts.check(z.minLength(1));
const variable = z.string().check(z.regex(/^[A-Za-z_]\w*$/, { error: "the name of a variable" }));
const inside = text.check(z.regex(/^(?!\/)(?!(.*\/)?\.\.(\/|$))/, { error: 'a relative path without ".."' }));
const grade = z.enum(["drive", "session"]);
const gradeKeys = [...SOURCE_KINDS.map(({ name }) => name), "*"];
const perSourceKind = z.partial(z.strictObject(Object.fromEntries(gradeKeys.map((key) => [key, grade]))));
const knownAgent = z.strictObject({
  name: z.enum(AGENT_NAMES),
  plugins: z.optional(texts),
  mcp: z.optional(text),
  args: z.optional(z.array(z.string())),
});
const sourceSettings = Object.fromEntries(SOURCE_KINDS.flatMap(({ settings = {} }) => Object.entries(settings)));

export const configSchema = z.partial(
  z.strictObject({
    $schema: z.string(),
    suite: text,
    profile: text,
    build: text,
    commands: z.record(z.string().check(z.regex(NAME, { error: "a name of letters, digits, dots and hyphens" })), argv),
    home: z.partial(z.strictObject({ env: variable, dirs: z.array(inside), copy: z.array(inside) })),
    env: z.partial(z.strictObject({ pass: z.array(variable), set: z.record(variable, z.string()) })),
    sources: z.partial(z.strictObject(sourceSettings)),
    ignore: z.array(text.check(isQuickGlob)),
    proof: z.union([grade, perSourceKind], {
      error: '"drive", "session", or one of them by source kind, as in { "bin": "drive", "*": "session" }',
    }),
    holes: z.enum(["refuse", "count"]),
    timeoutSec: z.number().check(z.positive()),
    confine: z.union([z.boolean(), z.partial(z.strictObject({ write: texts, network: z.boolean() }))], {
      error: 'true, false or { "write": [...], "network": true }',
    }),
    agent: z.union([z.enum(AGENT_NAMES), knownAgent, z.strictObject({ command: argv, ready: text })], {
      error: `"${AGENT_NAMES.join('", "')}", { "name": "claude", "plugins": [...], "mcp": "FILE", "args": [...] } or { "command": [...], "ready": "..." }`,
    }),
    terminal: z.enum(TERMINAL_NAMES),
  }),
);

export function readConfig(file: string): ConfigFile {
  return validateConfig(readJson(file), file);
}

export function validateConfig(value: unknown, origin: string): ConfigFile {
  return validate(configSchema, value, origin) as ConfigFile;
}

/** The config's own keys win over the profile's, one key of `home`, `env.set` and `sources` at a time. */
export function withDefaults(own: ConfigFile, profile: ConfigFile = {}): Config {
  return {
    suite: ".",
    ignore: [],
    proof: "drive",
    holes: "refuse",
    timeoutSec: 300,
    confine: false,
    agent: "claude",
    terminal: "tmux",
    ...profile,
    ...own,
    commands: { ...profile.commands, ...own.commands },
    home: { dirs: [], copy: [], ...profile.home, ...own.home },
    env: {
      pass: [...(profile.env?.pass ?? []), ...(own.env?.pass ?? [])],
      set: { ...profile.env?.set, ...own.env?.set },
    },
    sources: { ...profile.sources, ...own.sources },
  };
}
