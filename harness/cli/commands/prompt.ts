import { resolvePrompt, surveyPrompts } from "../../guide/prompts.ts";
import { Refusal } from "../../model/refusal.ts";
import { defineCommand } from "../command.ts";
import { complain, print, printJson, printLines } from "../output.ts";
import { locateProject } from "../project.ts";

const MARKS = { agent: "", human: " (humans only)", steer: " (steer)", key: " (key)" };

export default defineCommand<{ json?: boolean }>({
  about: `Prints a prompt for a coding agent: the shared rules, then the prompt's own text. With no name it lists them.
A file in the suite's prompts/ folder beats the shipped one of that name. It works without a suite too.`,
  exits: { 0: "the prompt, or the list, was printed" },
  declare: (command) =>
    command.argument("[name]", "the prompt to print").option("--json", "print the prompt, or the list, as JSON"),
  async act([name], options) {
    const { suite } = await locateProject(options);
    if (name !== undefined) {
      const prompt = resolvePrompt(suite, name);
      return options.json ? printJson(prompt) : print(prompt.text);
    }
    const { prompts, faults } = surveyPrompts(suite);
    if (faults.some(({ level }) => level === "not ok")) throw new Refusal(faults.map(({ text }) => text).join("\n"));
    for (const { text } of faults) complain(text);
    if (options.json) return printJson(prompts.map(({ text: _, ...listed }) => listed));
    const width = Math.max(...prompts.map((prompt) => prompt.name.length));
    return printLines(prompts.map((prompt) => `${prompt.name.padEnd(width)}  ${prompt.about}${MARKS[prompt.kind]}`));
  },
});
