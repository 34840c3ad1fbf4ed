// A product whose checks fail on demand, and ways to read and to damage what its runs leave.
import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { row, suiteOf } from "../support/verify.ts";

export const WORKS = "#!/usr/bin/env bash\necho done\n";
export const BROKEN = "#!/usr/bin/env bash\nexit 1\n";

/** Runs one script. The flag that fails it is outside the checkout, and so is no input. */
export const checkOf = (name, script, before = "") => `. "$VERIFY_LIB"
${before}
run "$VERIFY_ROOT/bin/${script}"
if [ -e "$VERIFY_ROOT/../fail-${name}" ]; then run false; fi
claim "${script} works [rows: ${script}]" printed done`;

/** Feature a runs bin/add, and b runs bin/list. Unless `proven` is false, all four rows have been recorded. */
export function notes(t, { checks = {}, config = {}, proven = true }: any = {}) {
  const rowOf = (id, feature) =>
    proven ? row(id, "proven", feature, `bin:${id}`) : row(id, "unproven", "#1", `bin:${id}`);
  const product = suiteOf(
    t,
    { "a.sh": checkOf("a", "add"), "b.sh": checkOf("b", "list"), ...checks },
    { rows: [rowOf("add", "a"), rowOf("list", "b")], files: { "bin/add": WORKS, "bin/list": WORKS }, config },
  );
  if (proven)
    product.write({
      "behaviors.tsv": product.read("behaviors.tsv").replace(/^(feature-([ab])\t.*)unproven\t#1/gm, "$1proven\t$2"),
    });
  product.commit();
  const json = async (...args) => JSON.parse((await product.verify(...args, "--json")).stdout);
  return {
    ...product,
    json,
    fail(...names) {
      for (const name of names) writeFileSync(join(product.base, `fail-${name}`), "");
    },
    mend(...names) {
      for (const name of names) rmSync(join(product.base, `fail-${name}`));
    },
    /** How `add` and `list` count by `status`. */
    counts: async () => (await json("status", "add", "list")).rows.map(({ counts }) => counts),
    cell: (id) => new RegExp(`^${id}\\t.*?\\t.*?\\t(.*?)\\t`, "m").exec(product.read("behaviors.tsv"))?.[1],
  };
}

export const ran = (run) => run.result().features.flatMap(({ name, reused }) => (reused ? [] : name));

export function edit(dir, file, change) {
  writeFileSync(join(dir, file), change(readFileSync(join(dir, file), "utf8")));
}

/** Edits the result under a seal that holds, as another version would have written it. */
export function rewriteResult(dir, change) {
  edit(dir, "result.json", (text) => JSON.stringify(change(JSON.parse(text))));
  const digest = createHash("sha256")
    .update(readFileSync(join(dir, "result.json")))
    .digest("hex");
  edit(dir, "SHA256SUMS", (text) => text.replace(/^\w+(?= {2}result\.json$)/m, digest));
}
