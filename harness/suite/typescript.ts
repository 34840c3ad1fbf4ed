import { createRequire, register } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "../model/package.ts";

/**
 * What tsx alone does not do for a repository without a package.json: find this package by its name, and take a `.ts`
 * file for a module. And what a module that was loaded anew imports is loaded anew with it.
 */
const HOOKS = `
export async function resolve(specifier, context, next) {
  if (specifier === "verify-ledger") {
    return { url: ${JSON.stringify(pathToFileURL(join(PACKAGE_ROOT, "dist/api.js")).href)}, shortCircuit: true };
  }
  const found = await next(specifier, context);
  const mark = /[?&](anew=\\d+)/.exec(context.parentURL ?? "")?.[1];
  if (mark && found.url.startsWith("file:") && !found.url.includes(mark))
    found.url += (found.url.includes("?") ? "&" : "?") + mark;
  return /\\.ts(\\?|$)/.test(found.url) ? { ...found, format: "module" } : found;
}`;

let ready: Promise<void> | undefined;

export function enableTypeScript(): Promise<void> {
  ready ??= import("tsx/esm/api").then((tsx) => {
    // Ours first, so that tsx builds on its answers.
    register(`data:text/javascript,${encodeURIComponent(HOOKS)}`);
    // The tsconfig nearest to the working directory has nothing to do with the user's file.
    tsx.register({ tsconfig: false });
  });
  return ready;
}

/** Loads a user's TypeScript module and returns its default export. */
export async function importDefault(file: string): Promise<unknown> {
  await enableTypeScript();
  return (await import(pathToFileURL(file).href)).default;
}

let loads = 0;
let ownModules: Set<string> | undefined;

/** The same with modules of its own, so that no state of a helper is shared with what was loaded before. */
export async function importAnew(file: string): Promise<unknown> {
  await enableTypeScript();
  const { cache } = createRequire(file);
  ownModules ??= new Set(Object.keys(cache));
  // A native module cannot be loaded twice.
  for (const path of Object.keys(cache)) if (!ownModules.has(path) && !path.endsWith(".node")) delete cache[path];
  return (await import(`${pathToFileURL(file).href}?anew=${++loads}`)).default;
}
