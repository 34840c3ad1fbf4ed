import { basename, dirname } from "node:path";
import { quote } from "shlex";
import type { Product } from "../product.ts";
import type { Found, TestFile } from "./ecosystem.ts";
import { asOperand } from "./ecosystem.ts";

/** bats, sharness, and the copies of git's test library. */
export function shell(product: Product): Found {
  const bats = product.matching(/\.bats$/).map(
    (file): TestFile => ({
      file,
      runner: "bats",
      needs: ["bats"],
      lines: [`tests bats --tap ${quote(asOperand(file))}`],
    }),
  );
  const gitStyle = product
    .matching(/(?:^|\/)(?:t|tests?|sharness)\/(?:.*\/)?[^/]*\.(?:t|sh)$/)
    .filter(
      (file) => /^test_description=/m.test(product.text(file)) && /^test_done\b(?! *\()/m.test(product.text(file)),
    );
  return { tests: [...bats, ...gitStyle.map((file) => gitStyleTest(product, file))] };
}

/** Such a file finds its library in the working directory. */
function gitStyleTest(product: Product, file: string): TestFile {
  const program = /\bbash\b/.test(product.interpreter(file) ?? "") ? "bash" : "sh";
  const start = product.isExecutable(file) ? "" : `${program} `;
  return {
    file,
    runner: product.text(file).includes("sharness") ? "sharness" : "git's test library",
    needs: [program],
    lines: [`cd ${quote(asOperand(dirname(file)))} || exit`, `tests ${start}${quote(`./${basename(file)}`)}`],
  };
}
