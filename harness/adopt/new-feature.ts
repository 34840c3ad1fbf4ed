import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { slug } from "github-slugger";
import { appendRow, editLedger } from "../ledger/edit.ts";
import { withFreeIds } from "../ledger/holes.ts";
import { ownerChecker } from "../ledger/refs.ts";
import { Refusal, unknownName } from "../model/refusal.ts";
import { NAME } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { TAKEN_NAMES } from "../suite/features.ts";
import { sourceOf } from "../suite/sources/kind.ts";
import type { BlankKind } from "./blanks.ts";
import { blankFiles } from "./blanks.ts";
import { FIRST_REF } from "./scaffold.ts";

const LONGEST_NAME = 100;

/** Writes a feature's files and its row, or nothing. Returns what to tell the user. */
export async function addFeature(
  suite: Suite,
  name: string,
  kind: BlankKind,
  rows: readonly string[],
): Promise<string[]> {
  refuseName(suite, name);
  const files = blankFiles(suite, name, kind, rows);
  const shown = (file: string): string => relative(process.cwd(), file);
  const made: string[] = [];
  try {
    return await editLedger(suite, (table) => {
      if (table.faults.length > 0) throw new Refusal(table.faults.slice(0, 20).join("\n"));
      const ids = table.rows.map(({ id }) => id);
      const stranger = rows.find((id) => !ids.includes(id));
      if (stranger !== undefined) throw new Refusal(`--rows: ${unknownName("row", stranger, ids)}`);

      for (const [file, text] of files) {
        if (lstatSync(file, { throwIfNoEntry: false })) throw new Refusal(`${shown(file)} is there already`);
        const folder = mkdirSync(dirname(file), { recursive: true });
        made.push(folder ?? file);
        writeFileSync(file, text, { flag: "wx" });
      }
      const own = sourceOf("feature", name, `The feature ${name} works as its file describes.`);
      const added = table.rows.some(({ source }) => source === own.source) ? [] : withFreeIds([own], table.rows);
      // A suite without init's note has the feature's own page own the row, for as long as that keeps its title.
      const ownPage = `${relative(suite.dir, join(suite.featuresDir, name))}.md#${slug(name)}`;
      const ref = ownerChecker(suite)(FIRST_REF) === undefined ? FIRST_REF : ownPage;
      for (const row of added) appendRow(table, { ...row, status: "unproven", ref });
      return [
        ...[...files.keys()].map((file) => `wrote ${shown(file)}`),
        ...added.map(({ id }) => `added the row ${id}`),
        `Next: fill in each TODO, then \`${kind === "trace" ? "VERIFY_REAL_SESSION=1 " : ""}verify run ${name}\`.`,
      ];
    });
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}

function refuseName({ described, features, translation }: Suite, name: string): void {
  if (translation) throw new Refusal("this suite is in the original's layout, which `verify new` does not write");
  if (!NAME.test(name) || name.length > LONGEST_NAME)
    throw new Refusal(
      `${JSON.stringify(name)} cannot name a feature; use at most ${LONGEST_NAME} letters, digits, dots, hyphens and underscores, and start with a letter or digit`,
    );
  // Some file systems take two names that differ only in case for one.
  const isSame = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
  if (["readme", ...TAKEN_NAMES].some(isSame))
    throw new Refusal(`"${name}" cannot name a feature, since a file of the suite or of the evidence has that name`);
  const twin = [...described, ...features.map((feature) => feature.name)].find(isSame);
  if (twin) throw new Refusal(`the feature ${twin} is there already; choose another name`);
}
