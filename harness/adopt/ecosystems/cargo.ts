import { basename, dirname, join, normalize } from "node:path";
import picomatch from "picomatch";
import { quote } from "shlex";
import type { Product } from "../product.ts";
import { fieldsOf, listOf, textsOf } from "../product.ts";
import type { Command, Found, TestFile } from "./ecosystem.ts";
import { inRoot, REPORT, toolchainEnv, withSet } from "./ecosystem.ts";

const HAS_TESTS = /#\[(?:\w+::)?(?:test|rstest)\b/;

export function cargo(product: Product): Found {
  if (!product.has("Cargo.toml")) return {};
  const workspace = fieldsOf(product.manifest("Cargo.toml").workspace);
  const globs = (value: unknown): string[] => textsOf(value).map((glob) => join(glob, "Cargo.toml"));
  const isMember = picomatch(["Cargo.toml", ...globs(workspace.members)], { ignore: globs(workspace.exclude) });
  // A folder of our own is ignored by git, and holds no binary of another build.
  const target = join(product.buildDir, "target");
  const crates = product
    .matching(/(?:^|\/)Cargo\.toml$/)
    .filter((file) => isMember(file))
    .map((file) => readCrate(product, file, target));
  const tests = crates.flatMap((crate) => crate.tests);
  const isLocked = product.files.includes("Cargo.lock");
  const flags = [...(tests.length > 0 ? ["--all-targets"] : []), ...(isLocked ? ["--locked"] : [])];
  return {
    commands: crates.flatMap((crate) => crate.commands),
    build: ["cargo build --workspace", ...flags, "--target-dir", quote(target)].join(" "),
    usesBuildDir: true,
    env: withSet(toolchainEnv({ RUSTUP_HOME: ".rustup", CARGO_HOME: ".cargo" }, ["RUSTUP_TOOLCHAIN"]), {
      CARGO_TARGET_DIR: inRoot(target),
    }),
    tests,
    warnings: product.has("Cargo.lock")
      ? []
      : ["the first build will write Cargo.lock; commit it, or have git ignore it"],
  };
}

function readCrate(product: Product, from: string, target: string): { commands: Command[]; tests: TestFile[] } {
  const manifest = product.manifest(from);
  const { name: written, autobins } = fieldsOf(manifest.package);
  const [crate] = textsOf(written);
  if (crate === undefined) return { commands: [], tests: [] };
  const folder = dirname(from);
  const files = product
    .matching(/\.rs$/)
    .filter((file) => folder === "." || file.startsWith(`${folder}/`))
    .map((file) => file.slice(folder === "." ? 0 : folder.length + 1));

  const declared = listOf(manifest.bin).map((bin) => fieldsOf(bin));
  const paths = declared.flatMap(({ path }) => textsOf(path).map(normalize));
  const found = (autobins === false ? [] : files)
    .filter((file) => !paths.includes(file))
    .flatMap((file) => (file === "src/main.rs" ? crate : (targetIn("src/bin", file) ?? [])));
  const names = new Set([...declared.flatMap(({ name }) => textsOf(name)), ...found]);

  const hasTests = (file: string): boolean => HAS_TESTS.test(product.text(join(folder, file)));
  const testOf = (file: string, selection: string): TestFile => ({
    file,
    runner: "cargo-nextest",
    needs: ["cargo", "cargo-nextest"],
    lines: [
      `printf '[store]\\ndir = "%s"\\n[profile.default.junit]\\npath = "../report.xml"\\n' "$TMPDIR" >"$TMPDIR/nextest.toml"`,
      `tests --junit ${REPORT} cargo nextest run --offline --no-fail-fast --config-file "$TMPDIR/nextest.toml" -p ${quote(crate)} ${selection}`,
    ],
    loadsCode: true,
  });
  const apart = files.flatMap((file) => {
    const name = targetIn("tests", file);
    return name && (hasTests(file) || basename(file) === "main.rs")
      ? testOf(join(folder, file), `--test ${quote(name)}`)
      : [];
  });
  // Unit tests are compiled into the crate itself, so they are one feature.
  const hasUnitTests = files.some((file) => file.startsWith("src/") && hasTests(file));
  const units = hasUnitTests
    ? [testOf(join(folder, "src"), files.includes("src/lib.rs") ? "--lib --bins" : "--bins")]
    : [];
  return {
    commands: [...names].map((name) => ({ name, argv: [join(target, "debug", name)], from, isBuilt: true })),
    tests: [...apart, ...units],
  };
}

/** Cargo makes a target of `NAME.rs` and of `NAME/main.rs`. */
function targetIn(folder: string, file: string): string | undefined {
  return file.startsWith(`${folder}/`)
    ? /^([^/]+?)(?:\/main)?\.rs$/.exec(file.slice(folder.length + 1))?.[1]
    : undefined;
}
