// Conditions on the files of the home, and of the folder in which the agent works.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { escapePath, globSync } from "tinyglobby";
import type { Predicate, SessionView } from "../../model/session.ts";
import { someOf } from "../../model/words.ts";
import { atLeast, containing, filledLines, missing, readIfThere, statIfThere } from "./probes.ts";

/** Only `*` and `**` are special. A wildcard does not go into `.git`. */
function find(dir: string, glob: string): string[] {
  if (!existsSync(dir)) throw new Error(`${dir} is gone`);
  if (!glob.includes("*")) return statIfThere(join(dir, glob)) ? [glob] : [];
  const pattern = glob.split("*").map(escapePath).join("*");
  const ignore = glob.split("/").includes(".git") ? [] : ["**/.git", "**/.git/**"];
  return globSync(pattern, { cwd: dir, dot: true, onlyFiles: false, expandDirectories: false, ignore });
}

function predicatesIn(name: string, folderOf: (view: SessionView) => string): Predicate[] {
  return [
    {
      form: `${name}.exists:PATH`,
      look(view, [glob = ""]) {
        const paths = find(folderOf(view), glob);
        if (paths.length === 0) return { holds: false, found: "it is not there" };
        // A file system that keeps no time of birth gives 0.
        const births = paths.map((path) => statIfThere(join(folderOf(view), path))?.birthtimeMs || Date.now());
        const since = births.reduce((a, b) => Math.min(a, b));
        return { holds: true, since, found: glob.includes("*") ? `there is ${someOf(paths)}` : "it is there" };
      },
    },
    {
      form: `${name}.contains:PATH:TEXT`,
      look(view, [glob = "", wanted]) {
        const dir = folderOf(view);
        const paths = glob.includes("*") ? find(dir, glob).filter((path) => !path.endsWith("/")) : [glob];
        const sights = paths.flatMap((path) => {
          const text = readIfThere(join(dir, path));
          return text === undefined
            ? []
            : { ...containing(text, wanted), since: statIfThere(join(dir, path))?.mtimeMs };
        });
        return sights.find(({ holds }) => holds) ?? sights[0] ?? missing(glob);
      },
    },
  ];
}

export const filePredicates: Predicate[] = [
  ...predicatesIn("file", ({ home }) => home),
  ...predicatesIn("work", ({ work }) => work),
  {
    form: "file.lines:PATH>=N",
    look({ home }, [path = "", least]) {
      const texts = (path.includes("*") ? find(home, path) : [path]).flatMap(
        (one) => readIfThere(join(home, one)) ?? [],
      );
      return texts.length === 0
        ? missing(path)
        : atLeast(least, texts.flatMap((text) => filledLines(text)).length, "line");
    },
  },
];
