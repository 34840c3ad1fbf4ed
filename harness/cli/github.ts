import { appendFileSync, existsSync, realpathSync } from "node:fs";
import { messageOf } from "../model/refusal.ts";
import { annotations, withoutCommands } from "../report/github.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { plainView, type RunView } from "../report/view.ts";
import { complain, print } from "./output.ts";

export interface GithubReport {
  annotations(workspace: string | undefined): string[];
  summary(): string;
}

export function githubView(isJson: boolean): RunView {
  const plain = plainView((text) => isJson || print(withoutCommands(text)));
  return {
    ...plain,
    end(result, closing) {
      tellGithub(isJson, {
        annotations: (workspace) => annotations(result, workspace ?? result.checkout.root),
        summary: () => renderMarkdown(result),
      });
      plain.end(result, closing);
    },
  };
}

/** Under Actions, prints the annotations and appends to the step summary. Elsewhere it does nothing. */
export function tellGithub(isOutputTaken: boolean, report: GithubReport): void {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY, GITHUB_WORKSPACE: workspace } = process.env;
  // The runner reads both streams.
  const stream = isOutputTaken ? process.stderr : process.stdout;
  if (GITHUB_ACTIONS === "true")
    for (const line of report.annotations(workspace && existsSync(workspace) ? realpathSync(workspace) : workspace))
      stream.write(`${line}\n`);
  try {
    if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, `${report.summary()}\n`);
  } catch (error) {
    complain(`the step summary was not written: ${messageOf(error)}`);
  }
}

/** A line for the log, which under Actions must not be read as a command. */
export function forLog(text: string): string {
  return process.env.GITHUB_ACTIONS === "true" ? withoutCommands(text) : text;
}
