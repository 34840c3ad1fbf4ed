import { defineCommand } from "../command.ts";
import { locateUnasked } from "../locate.ts";
import { printJson, printLines } from "../output.ts";

export default defineCommand<{ json?: boolean }>({
  about: "Prints the name of each feature that `verify run` takes, one a line.",
  exits: { 0: "the names were printed" },
  declare: (command) => command.option("--json", "print each feature with its check, grade and needs"),
  async act(_, options) {
    const { features } = await locateUnasked(options);
    if (!options.json) return printLines(features.map(({ name }) => name));
    return printJson(features.map(({ name, kind, grade, needs, file }) => ({ name, kind, grade, needs, file })));
  },
});
