import * as z from "zod/mini";
import { LIMITS } from "../../model/limits.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { STATUSES } from "../../model/row.ts";
import { globFault } from "../../suite/globs.ts";
import { validate } from "../../suite/validate.ts";
import { readList } from "../list-file.ts";

const text = z.string().check(z.minLength(1));
const oneOrMore = (one: z.ZodMiniString<string>, error: string) =>
  z.pipe(
    z.union([one, z.array(one).check(z.minLength(1))], { error }),
    z.transform((value) => [value].flat()),
  );
const names = oneOrMore(text, "a name, or a list of them");
const INSIDE = 'a path inside the checkout, without ".."';
const path = text.check(z.regex(/^(?!!?\/)(?!!?(.*\/)?\.\.(\/|$))/, { error: INSIDE }));
const paths = oneOrMore(path, INSIDE);
const whole = z.int().check(z.minimum(0));
const range = z
  .strictObject({ min: z.optional(whole), max: z.optional(whole) })
  .check(z.refine(({ min, max }) => (min ?? max) !== undefined, { error: '"min", "max" or both' }));
const count = z.union([whole, range], { error: 'a whole number, or { "min": N, "max": N }' });

/** Each kind of probe is known by the key of its name. */
const PROBES = {
  files: z.strictObject({
    premise: text,
    files: paths,
    contains: z.optional(text),
    matches: z.optional(text),
    count: z.optional(count),
    ignored: z.optional(z.boolean()),
  }),
  file: z.strictObject({
    premise: text,
    file: paths,
    exists: z.optional(z.boolean()),
    contains: z.optional(text),
    lacks: z.optional(text),
  }),
  command: z.strictObject({
    premise: text,
    command: text.check(z.regex(/\S/, { error: "a shell command" })),
    status: z.optional(whole),
    prints: z.optional(z.union([z.string(), z.number()], { error: "text" })),
    contains: z.optional(text),
    timeoutSec: z.optional(z.number().check(z.positive())),
  }),
  row: z.strictObject({ premise: text, row: names, status: z.enum(STATUSES) }),
  feature: z.strictObject({ premise: text, feature: names }),
};

type Kind = keyof typeof PROBES;
export type PremiseOf<K extends Kind> = z.infer<(typeof PROBES)[K]>;
export type Premise = PremiseOf<Kind>;

/** What would match nothing without a word, and so confirm a count of 0. */
const NEVER_MATCHES: [RegExp, string][] = [
  [/[\b]/, "has a backspace; inside double quotes, write \\b as \\\\b"],
  [/[\r\n]|\\[rn](?![?*])/, 'has a line end, and is tried on one line at a time; "contains" can span lines'],
  [/\[:[a-z]+:\]|\\[<>AZzh]|\\[pP]\{/, "has a form that JavaScript's patterns lack; use \\b, \\s, \\w, \\d, ^ and $"],
];

const KINDS = Object.keys(PROBES) as Kind[];
const EXAMPLE = '{"premise": "41 skills need edits", "files": "**/SKILL.md", "count": 41}';

/** Every entry is read before any probe runs. */
export function readPremises(file: string): Premise[] {
  return readList(file, EXAMPLE).map((entry, index) => {
    const where = `${file}: premise ${index + 1}`;
    const kinds = KINDS.filter((kind) => typeof entry === "object" && entry !== null && kind in entry);
    const [kind] = kinds;
    if (!kind || kinds.length > 1)
      throw new Refusal(`${where} needs exactly one of the keys ${KINDS.join(", ")}, as in ${EXAMPLE}`);
    const premise = validate<Premise>(PROBES[kind], entry, where);
    const fault = meaningFault(premise);
    if (fault) throw new Refusal(`${where}: ${fault}`);
    return premise;
  });
}

function meaningFault(premise: Premise): string | undefined {
  if ("file" in premise && premise.exists === false && (premise.contains ?? premise.lacks))
    return 'a file that does not exist has no text; leave out "exists" or the text';
  const sought = "command" in premise ? [] : Object.entries(premise).filter(([key]) => /^(contains|lacks)$/.test(key));
  if (sought.some(([, wanted]) => String(wanted).includes("\r")))
    return "every line end is read as \\n, so a \\r is never found; look for one with a command";
  if (!("files" in premise)) return undefined;
  const { files, contains, matches, count } = premise;
  if (files.every((glob) => glob.startsWith("!"))) return '"files" only leaves out; add a glob of what to look at';
  const [limit] = files.flatMap((glob) => globFault(glob) ?? []);
  if (limit) return `"files": expected a glob within the limit of ${limit}`;
  if (matches && matches.length > LIMITS.lineCharacters)
    return `"matches" is over the limit of ${LIMITS.lineCharacters} characters`;
  if (contains && matches) return 'give "contains", which counts files, or "matches", which counts matches';
  if (typeof count === "object" && !count.min && count.max === undefined)
    return 'any number is at least 0; raise "min"';
  // An escaped backslash starts no escape, and a class may well leave out line ends.
  const bare = (matches ?? "").replace(/\\\\|\[\^(?![^\]]*\[:)[^\]]*\]/g, "_");
  const slip = NEVER_MATCHES.find(([form]) => form.test(bare));
  if (slip) return `"matches" ${slip[1]}`;
  try {
    new RegExp(matches ?? "");
    return undefined;
  } catch (error) {
    return `"matches": ${messageOf(error)}`;
  }
}
