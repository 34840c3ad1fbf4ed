// Bundles the harness into dist/. Lazy chunks keep each command's start-up small.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";

const root = join(dirname(process.argv[1]), "..");
process.chdir(root);

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: { verify: "harness/cli/main.ts", worker: "harness/api/worker.ts", api: "harness/api/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  minifySyntax: true,
  minifyWhitespace: true,
  charset: "utf8",
  // tsx cannot be bundled. The banner serves the libraries that still call require().
  external: ["tsx"],
  banner: { js: 'import{createRequire as __require__}from"node:module";const require=__require__(import.meta.url);' },
  define: { __filename: "import.meta.url" },
  write: false,
  logLevel: "warning",
});

// Each file is renamed into place, entry points last, so that a second caller never reads half a build.
mkdirSync("dist", { recursive: true });
const isEntry = (file) => Number(/\/(verify|worker|api)\.js$/.test(file.path));
for (const file of outputFiles.sort((a, b) => isEntry(a) - isEntry(b))) {
  writeFileSync(`${file.path}.${process.pid}`, file.contents, { mode: file.text.startsWith("#!") ? 0o755 : 0o644 });
  renameSync(`${file.path}.${process.pid}`, file.path);
}
const fresh = new Set(outputFiles.map((file) => file.path));
for (const name of readdirSync("dist")) {
  if (name.endsWith(".js") && !fresh.has(join(root, "dist", name))) rmSync(join("dist", name), { force: true });
}

if (process.argv.includes("--types")) {
  rmSync("dist/types", { recursive: true, force: true });
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
}
