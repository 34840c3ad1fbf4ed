// Bundles the harness into dist/: the command as one cached script, and the modules that TypeScript checks load.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { thirdPartyNotices } from "./notices.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const common = {
  absWorkingDir: process.cwd(),
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  minifySyntax: true,
  minifyWhitespace: true,
  // tsx cannot be bundled.
  external: ["tsx"],
  // No file names its map: with one, Node would report a check's call of the library at the library's own source.
  sourcemap: "external",
  sourcesContent: process.argv.includes("--types"),
  lineLimit: 500,
  metafile: true,
  write: false,
  logLevel: "warning",
};

const [modules, command] = await Promise.all([
  build({
    ...common,
    entryPoints: { worker: "harness/api/worker.ts", api: "harness/api/index.ts", assist: "harness/api/assist/main.ts" },
    format: "esm",
    splitting: true,
    banner: { js: 'import{createRequire as __require__}from"node:module";const require=__require__(import.meta.url);' },
  }),
  // A cached script has neither import.meta nor import(), so the launcher passes both in.
  build({
    ...common,
    entryPoints: ["harness/cli/main.ts"],
    format: "cjs",
    define: { "import.meta.url": "programUrl", __filename: "programUrl" },
    banner: { js: '(function(require,programUrl,importModule){"use strict";' },
    footer: { js: "})" },
    plugins: [
      {
        name: "import through the launcher",
        setup: (bundler) =>
          bundler.onLoad({ filter: /suite.typescript\.ts$/ }, ({ path }) => ({
            contents: readFileSync(path, "utf8").replaceAll("import(", "importModule("),
            loader: "ts",
          })),
      },
    ],
  }),
]);

const outputEnding = (ending) => command.outputFiles.find(({ path }) => path.endsWith(ending)).text;
// Pure ASCII, which V8 holds and reads in half the space.
const source = outputEnding(".js").replace(
  /[^\0-\x7f]/g,
  (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
);
const program = `program-${createHash("sha256").update(source).digest("hex").slice(0, 12)}.js`;

/** Renames into place, so that a second caller never reads half a file. */
function put(name, content, mode = 0o644) {
  writeFileSync(`dist/${name}.${process.pid}`, content, { mode });
  renameSync(`dist/${name}.${process.pid}`, `dist/${name}`);
}

mkdirSync("dist", { recursive: true });
for (const file of modules.outputFiles) put(basename(file.path), file.text);
put(program, source);
put(`${program}.map`, outputEnding(".map"));
put(
  "../THIRD-PARTY-NOTICES",
  thirdPartyNotices([modules, command].flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);
// What checks load from harness/ itself belongs to the build too.
const loaded = readdirSync("harness", { recursive: true }).filter((path) => /\.(sh|txt)$/.test(path));
const parts = [
  source,
  ...modules.outputFiles.filter(({ path }) => path.endsWith(".js")).map(({ text }) => text),
  ...loaded.sort().map((path) => readFileSync(`harness/${path}`)),
];
put("build.txt", `${createHash("sha256").update(parts.join("\0")).digest("hex").slice(0, 12)}\n`);
put(`${program}.cache`, "");
put("verify.cjs", readFileSync("harness/cli/launch.cjs", "utf8").replace("__PROGRAM__", program), 0o755);
const fresh = [
  program,
  `${program}.map`,
  `${program}.cache`,
  ...modules.outputFiles.map((file) => basename(file.path)),
];
for (const name of readdirSync("dist")) {
  if (/\.(js|map|cache)$/.test(name) && !fresh.includes(name)) rmSync(`dist/${name}`, { force: true });
}

// V8 caches the functions that have run, so the commonest commands are run first. How they end does not matter.
const temp = mkdtempSync(join(tmpdir(), "verify-build-"));
mkdirSync(join(temp, "bin"));
writeFileSync(join(temp, "bin/fm-stand-in.sh"), "");
const warmUp = `const script = require("./dist/verify.cjs");
  process.on("exit", () => fs.writeFileSync(process.argv[1], script.createCachedData()));`;
for (const args of [
  ["run", "notes", "--suite", "examples/logbook"],
  ["doctor", "--suite", ".", "--checkout", temp],
]) {
  spawnSync(process.execPath, ["-e", warmUp, join(temp, "cache"), ...args], {
    env: { PATH: process.env.PATH, TMPDIR: temp },
    stdio: "ignore",
  });
  put(`${program}.cache`, readFileSync(join(temp, "cache")));
}
rmSync(temp, { recursive: true });

if (process.argv.includes("--types")) {
  rmSync("dist/types", { recursive: true, force: true });
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
}
