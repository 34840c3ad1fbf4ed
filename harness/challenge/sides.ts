// Builds the two sides of a comparison. Each gets what git ignores, and neither gets the other's build.
import { walk } from "./carry.ts";
import type { Copies, Copy } from "./copies.ts";
import type { Range } from "./range.ts";
import type { Fixtures } from "./stand-suite.ts";

export interface BuiltSide extends Copy {
  log: string;
  /** Why it cannot be driven, to follow "the base" or "the change". */
  failure?: string;
}

interface Watched extends BuiltSide {
  /** The files that its build wrote, from the copy's top. */
  written: string[];
}

type Pair<T> = Record<"change" | "base", T>;

/** Output is told from a dependency by watching what the builds write. */
export async function buildSides(copies: Copies, range: Range, fixtures: Fixtures): Promise<Pair<BuiltSide>> {
  const { ignored } = copies;
  const buildBoth = async (lends: boolean): Promise<Pair<Watched> & { foundOutput: boolean }> => {
    // The change is copied first, before the user can edit it further.
    const bare = {
      change: await copies.copy(range.change.commit),
      base: await copies.copy(range.base.commit, fixtures),
    };
    for (const { top } of lends ? Object.values(bare) : []) ignored.lendTo(top);
    const [change, base] = [await watchBuild(copies, bare.change), await watchBuild(copies, bare.base)];
    return { change, base, foundOutput: ignored.noteOutput([...change.written, ...base.written]) };
  };

  const alone = await buildBoth(false);
  if ((!alone.change.failure && !alone.base.failure) || ignored.lent.length === 0) {
    for (const { top } of [alone.change, alone.base]) ignored.lendTo(top);
    return alone;
  }
  const helped = await buildBoth(true);
  const idle = "was not built: the build wrote nothing, and may have taken an ignored file for its own output";
  const isIdle = ({ failure, written }: Watched): boolean => !failure && written.length === 0;
  for (const name of ["change", "base"] as const)
    if (alone[name].failure && isIdle(helped[name])) return { ...helped, [name]: { ...helped[name], failure: idle } };
  // What the builds wrote over had come from the user's own build, and some of that may be left.
  return helped.foundOutput ? buildBoth(true) : helped;
}

async function watchBuild(copies: Copies, copy: Copy): Promise<Watched> {
  if (copy.suite.config.build === undefined) return { ...copy, log: "", written: [] };
  const before = stampsOf(copy.top);
  const built = await copies.build(copy);
  const written = [...stampsOf(copy.top)].flatMap(([path, stamp]) => (before.get(path) === stamp ? [] : path));
  return { ...copy, log: built.output, written, failure: built.ok ? undefined : `did not build (${built.ending})` };
}

function stampsOf(top: string): Map<string, string> {
  const files = [...walk(top, ".", (path) => path === ".git")].filter(({ stat }) => !stat.isDirectory());
  return new Map(files.map(({ path, stat }) => [path, `${stat.mtimeMs} ${stat.size}`]));
}
