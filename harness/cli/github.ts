import { appendFileSync } from "node:fs";
import { messageOf } from "../model/refusal.ts";
import { annotations, withoutCommands } from "../report/github.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { plainView, type RunView } from "../report/view.ts";
import { complain, print } from "./output.ts";

export function githubView(isJson: boolean): RunView {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY, GITHUB_WORKSPACE } = process.env;
  const plain = plainView((text) => isJson || print(withoutCommands(text)));
  // The runner reads both streams, and under --json standard output is taken.
  const stream = isJson ? process.stderr : process.stdout;
  return {
    ...plain,
    end(result, closing) {
      if (GITHUB_ACTIONS === "true")
        for (const line of annotations(result, GITHUB_WORKSPACE ?? result.checkout.root)) stream.write(`${line}\n`);
      try {
        if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, `${renderMarkdown(result)}\n`);
      } catch (error) {
        complain(`the step summary was not written: ${messageOf(error)}`);
      }
      plain.end(result, closing);
    },
  };
}
