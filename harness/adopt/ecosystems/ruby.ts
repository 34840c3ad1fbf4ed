import { basename } from "node:path";
import { quote } from "shlex";
import { plural } from "../../model/words.ts";
import type { Product } from "../product.ts";
import type { Found, TestFile } from "./ecosystem.ts";
import { asOperand, inRoot, REPORT, toolchainEnv, withSet } from "./ecosystem.ts";

/** What `bundle gem` and binstubs put in bin/ for the maintainers. */
const CHORES = ["bin/console", "bin/setup", "bin/rake", "bin/rspec", "bin/rubocop", "bin/bundle"];

/** A gemspec is a program, which init does not run. So the commands are the Ruby scripts of its bindir. */
export function ruby(product: Product): Found {
  const [from] = product.matching(/^[^/]+\.gemspec$/);
  if (from === undefined) return {};
  const bindir = /\.bindir\s*=\s*["']([^"']+)/.exec(product.text(from))?.[1] ?? (product.has("exe") ? "exe" : "bin");
  const scripts = product.files
    .filter((file) => file === `${bindir}/${basename(file)}` && !CHORES.includes(file))
    .filter((file) => /ruby/.test(product.interpreter(file) ?? ""));

  const hasFormatter = [from, "Gemfile"].some((file) => product.text(file).includes("rspec_junit_formatter"));
  const all = product.matching(/^(?:spec\/.*_spec|test\/(?:.*_test|(?:.*\/)?test_(?!helper)[^/]*))\.rb$/);
  const tests = all
    .filter((file) => hasFormatter && file.startsWith("spec/"))
    .map(
      (file): TestFile => ({
        file,
        runner: "rspec",
        needs: ["rspec"],
        lines: [`tests --junit ${REPORT} rspec --format RspecJunitFormatter --out ${REPORT} ${quote(asOperand(file))}`],
        loadsCode: true,
      }),
    );
  const left = plural(all.length - tests.length, "Ruby test file");
  return {
    commands: scripts.map((script) => ({ name: basename(script), argv: ["ruby", script], from, script })),
    chores: CHORES,
    env: withSet(toolchainEnv({}, ["GEM_HOME", "GEM_PATH", "RBENV_VERSION"]), { RUBYLIB: inRoot("lib") }),
    tests,
    warnings:
      all.length > tests.length
        ? [`left out ${left}, whose runner reports neither TAP nor JUnit; RSpec needs rspec_junit_formatter`]
        : [],
  };
}
