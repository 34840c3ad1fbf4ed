import { basename } from "node:path";
import { quote } from "shlex";
import type { Product } from "../product.ts";
import type { Found, TestFile } from "./ecosystem.ts";
import { inRoot, toolchainEnv, withSet } from "./ecosystem.ts";

const MANIFESTS = ["Makefile.PL", "Build.PL", "dist.ini", "cpanfile"];

export function perl(product: Product): Found {
  const from = MANIFESTS.find((file) => product.has(file));
  const tests = product
    .matching(/^(?:t|tests?)\/.*\.t$/)
    .filter((file) => isPerlTest(product, file, from !== undefined))
    .map((file): TestFile => {
      // Perl refuses a taint switch on the first line unless its command has it too, and then it reads no PERL5LIB.
      const taint = / -\w*T/.test(product.interpreter(file) ?? "") ? " -T" : "";
      return {
        file,
        runner: "perl",
        needs: ["perl"],
        lines: [`tests perl${taint} -Ilib ${quote(file)}`],
        loadsCode: true,
      };
    });
  if (from === undefined) return { tests };

  // The installer makes them executable, so in the checkout they need not be.
  const scripts = product
    .matching(/^(?:bin|script)\/[^/]+$/)
    .filter((file) => /perl/.test(product.interpreter(file) ?? ""));
  const own = process.env.PERL5LIB ? `${inRoot("lib")}:\${PERL5LIB}` : inRoot("lib");
  return {
    commands: scripts.map((script) => ({ name: basename(script), argv: ["perl", script], from, script })),
    env: withSet(toolchainEnv({}, ["PERL5LIB"]), { PERL5LIB: own }),
    tests,
  };
}

/** sharness and cram name their files `.t` too. */
function isPerlTest(product: Product, file: string, isPerlProduct: boolean): boolean {
  const interpreter = product.interpreter(file);
  if (interpreter !== undefined) return interpreter.includes("perl");
  return isPerlProduct || /^\s*use (?:strict|Test)/m.test(product.text(file));
}
