import { register } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "../model/package.ts";

/**
 * Two things that tsx alone does not do for a repository without a package.json: find this
 * package by its name, and take a `.ts` file for a module.
 */
const HOOKS = `
export async function resolve(specifier, context, next) {
  if (specifier === "verify-ledger") {
    return { url: ${JSON.stringify(pathToFileURL(join(PACKAGE_ROOT, "dist/api.js")).href)}, shortCircuit: true };
  }
  const found = await next(specifier, context);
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
