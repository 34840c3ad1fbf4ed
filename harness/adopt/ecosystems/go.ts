import { basename, dirname, join } from "node:path";
import { quote } from "shlex";
import { Refusal } from "../../model/refusal.ts";
import type { Product } from "../product.ts";
import type { Command, Found, TestFile } from "./ecosystem.ts";
import { asOperand, inRoot, REPORT, toolchainEnv, withSet } from "./ecosystem.ts";

export function go(product: Product): Found {
  if (!product.has("go.mod")) return {};
  const module = /^\s*module\s+"?([^\s"]+)/m.exec(product.text("go.mod"))?.[1];
  if (!module) throw new Refusal(`${join(product.root, "go.mod")}: it has no module line`);
  const others = product.matching(/\/go\.mod$/).map((file) => `${dirname(file)}/`);
  const files = product
    .matching(/\.go$/)
    .filter((file) => !/(?:^|\/)_/.test(file) && !others.some((folder) => file.startsWith(folder)));

  const isProgram = (file: string): boolean =>
    /^(?:[^/]+|(?:.*\/)?cmd\/(?:[^/]+\/)?[^/]+|(?!internal\/|tools\/|scripts\/|hack\/)[^/]+\/main\.go)$/.test(file) &&
    !file.endsWith("_test.go") &&
    /^package main\b/m.test(product.text(file)) &&
    !/^\/\/ ?(?:go:build|\+build) ignore\b/m.test(product.text(file));
  const programs = [...new Set(files.filter(isProgram).map(dirname))].map((folder) => {
    const name = basename([".", "cmd"].includes(folder) ? module.replace(/\/v\d+$/, "") : folder);
    return { folder, name, output: join(product.buildDir, "bin", name) };
  });
  const commands = programs.map(
    ({ name, output }): Command => ({ name, argv: [output], from: "go.mod", isBuilt: true }),
  );
  const builds = programs.map(({ folder, output }) => `go build -o ${quote(output)} ${quote(packageAt(folder))}`);
  const tests = files.filter((file) => file.endsWith("_test.go") && /^func Test(?!Main\()/m.test(product.text(file)));

  // One cache serves the build and every check, which would else compile the standard library anew.
  const cache = join(product.buildDir, "go-cache");
  const steps = [
    `export GOCACHE="$PWD"/${quote(cache)}`,
    "go mod download",
    ...(builds.length > 0 ? builds : ["go build ./..."]),
  ];
  return {
    commands,
    build: steps.join(" && "),
    usesBuildDir: true,
    env: withSet(toolchainEnv({ GOPATH: "go" }, ["GOMODCACHE", "GOROOT", "GOFLAGS"]), { GOCACHE: inRoot(cache) }),
    tests: tests.map(testOf),
  };
}

function packageAt(folder: string): string {
  return folder === "." ? "." : `./${folder}`;
}

/** Go runs packages and not files, so the check picks the file's tests by their names. */
function testOf(file: string): TestFile {
  return {
    file,
    runner: "gotestsum",
    needs: ["go", "gotestsum"],
    lines: [
      `names=$(sed -n 's/^func \\(Test[^(]*\\)(.*/\\1/p' ${quote(asOperand(file))} | paste -s -d '|' -)`,
      `tests --junit ${REPORT} gotestsum --junitfile ${REPORT} -- -count=1 -run "^($names)\\$" ${quote(packageAt(dirname(file)))}`,
    ],
    loadsCode: true,
  };
}
