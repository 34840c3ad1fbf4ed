import { plainView, type RunView } from "../report/view.ts";
import type { Where } from "./command.ts";
import { print } from "./output.ts";

/** Plain lines for a pipe, a live view for a terminal, and on GitHub Actions its annotations and summary as well. */
export async function openView(options: Where & { json?: boolean }, features: number): Promise<RunView> {
  const { env, stdout } = process;
  if (env.GITHUB_ACTIONS === "true" || env.GITHUB_STEP_SUMMARY)
    return (await import("./github.ts")).githubView(Boolean(options.json));
  if (options.json) return plainView(() => {});
  if (!stdout.isTTY || env.TERM === "dumb") return plainView(print);
  const { terminalView } = await import("../report/terminal.ts");
  const checkout = options.checkout ?? env.VERIFY_CHECKOUT;
  const where = [...(options.suite ? ["--suite", options.suite] : []), ...(checkout ? ["--checkout", checkout] : [])];
  return terminalView(stdout, { colour: !env.NO_COLOR, features, where });
}
