import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod/mini";
import type { Source } from "../../model/verdict.ts";
import { findScripts } from "../entry-points.ts";
import { isQuickGlob } from "../globs.ts";
import type { SourceKind } from "./kind.ts";
import { holdExactly, idFrom, isAbsent, turnOff } from "./kind.ts";

export const bin: SourceKind = {
  name: "bin",
  rank: 2,
  settings: { bin: z.array(z.string().check(z.minLength(1), isQuickGlob)) },
  hold(suite, targets) {
    const scripts = [...findScripts(suite).keys()];
    const names = [...new Set([...scripts, ...Object.keys(suite.config.commands)])];
    const globs = suite.config.sources.bin ?? (names.length > 0 ? [] : ["bin/**"]);
    const whyNone = scripts.length === 0 && globs.length > 0 && `no executable file matches ${globs.join(" ")}`;
    const mayBeThere = (path: string): boolean =>
      !isAbsent(join(suite.checkout, path)) && !existsSync(join(suite.checkout, path, "/"));
    return {
      ...holdExactly(names.map(entryPointSource), targets, "is not an entry point of this checkout"),
      barren: whyNone ? `${whyNone}; ${turnOff("bin", "[]")}` : undefined,
      doubtOf(target) {
        const path = [`bin/${target}`, target].find(mayBeThere);
        return path ? `${path} may still be there; see its mode, and sources.bin` : whyNone || undefined;
      },
    };
  },
};

export function entryPointSource(name: string): Source {
  const stem = name.replace(/(?<=[^/])\.\w+$/, "");
  return { source: `bin:${name}`, id: idFrom(stem), behavior: `The command ${basename(name)} does what it says.` };
}
