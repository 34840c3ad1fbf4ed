import * as z from "zod/mini";
import { jsonOrNothing } from "../../session/agents/json-lines.ts";

const words = z.string().check(z.regex(/\S/));
/** An entry that is malformed costs that entry, and not the agent's whole answer. */
const each = <T>(entry: z.ZodMiniType<T>) =>
  z.pipe(
    z.array(z.unknown()),
    z.transform((entries) => entries.flatMap((value) => entry.safeParse(value).data ?? [])),
  );
const listOrNone = <T>(entry: z.ZodMiniType<T>) => z.catch(each(entry), []);

const citation = z.union([
  z.object({ at: words, quote: z.catch(z.string(), "") }),
  z.object({ url: z.string().check(z.regex(/^https?:\/\/\S+$/)) }),
  z.object({ command: words, output: z.string() }),
]);
export type Citation = z.infer<typeof citation>;

/** What each role must answer. The texts that ask for it are in prompts/recon/. */
const ANSWERS = {
  mapper: z.object({
    claims: z.array(z.object({ claim: words, key: z.catch(z.boolean(), false), evidence: listOrNone(citation) })),
  }),
  critic: z.object({ gaps: z.array(words) }),
  verifier: z.object({
    verdicts: each(
      z.object({
        id: words,
        verdict: z.enum(["confirmed", "adjusted", "rejected", "unverifiable"]),
        correction: z.catch(z.optional(words), undefined),
        note: z.catch(z.optional(words), undefined),
        evidence: listOrNone(citation),
      }),
    ),
  }),
  synthesizer: z.object({
    summary: words,
    work_items: z.array(z.object({ title: words, why: z.catch(z.string(), ""), claims: listOrNone(words) })),
  }),
};

export type Role = keyof typeof ANSWERS;
export type Answer<R extends Role> = z.infer<(typeof ANSWERS)[R]>;

/** Models wrap JSON in a fence or a sentence, however they are asked. */
export function parseAnswer<R extends Role>(role: R, text: string): Answer<R> {
  const fenced = [...text.matchAll(/^```(?:json)?\n(.*?)^```/gms)].map(([, inside]) => inside).reverse();
  for (const candidate of [text, ...fenced, text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)]) {
    const parsed = ANSWERS[role].safeParse(jsonOrNothing(candidate));
    if (parsed.success) return parsed.data as Answer<R>;
  }
  throw new Error(`its answer is not the JSON that was asked for: ${JSON.stringify(text.slice(0, 200))}`);
}
