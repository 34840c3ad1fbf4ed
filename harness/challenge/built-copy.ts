import { Refusal } from "../model/refusal.ts";
import type { Suite } from "../model/suite.ts";
import { excerpt } from "../model/words.ts";
import type { Copies } from "./copies.ts";

/** A private copy of the working tree that is ready to drive. */
export async function builtCopy(copies: Copies): Promise<Suite> {
  const copy = await copies.copy();
  copies.ignored.lendTo(copy.top);
  const built = await copies.build(copy);
  if (built.ok) return copy.suite;
  throw new Refusal(
    `the build failed in a private copy (${built.ending}), so nothing was driven\n${excerpt(built.output, 4000).trimEnd()}`,
  );
}
