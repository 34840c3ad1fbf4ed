import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { row, suiteOf } from "../support/verify.ts";

/** A time zone in which it is now about this hour. */
export function zoneAt(hour) {
  const ahead = ((hour - new Date().getUTCHours() + 36) % 24) - 12;
  return `Etc/GMT${ahead > 0 ? "-" : "+"}${Math.abs(ahead)}`;
}

/** A check whose claim on a row holds while `<row>.txt` says yes. */
export const checkOf = (id) =>
  `if grep -q yes "$VERIFY_ROOT/${id}.txt"; then echo "ok - ${id} holds [rows: ${id}]"; else echo "not ok - ${id} fails [rows: ${id}]"; fi`;

/** A committed product at noon, with the features a and b, whose rows are all proven once they have run. */
export function guided(t, { rows = [], checks = {}, files = {}, config = {} }: any = {}) {
  const product = suiteOf(
    t,
    { "a.sh": checkOf("one"), "b.sh": checkOf("two"), ...checks },
    {
      rows: [row("one", "proven", "a"), row("two", "proven", "b"), ...rows],
      files: { "one.txt": "yes", "two.txt": "yes", ...files },
      config,
    },
  );
  const ledger = product.read("behaviors.tsv").replace(/^(feature-([ab])\t.*)unproven\t#1/gm, "$1proven\t$2");
  product.write({ "behaviors.tsv": ledger });
  product.commit();
  product.env.TZ = zoneAt(12);
  const json = async (...args) => JSON.parse((await product.verify(...args, "--json")).stdout);
  return { ...product, json };
}

/** Every file below a folder, its git directory included. */
export function snapshot(dir) {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" }).sort();
  const hashOf = (file) => (statSync(file).isFile() ? createHash("sha1").update(readFileSync(file)).digest("hex") : "");
  return paths.map((path) => `${path} ${hashOf(join(dir, path))}`);
}
