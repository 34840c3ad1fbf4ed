import { basename } from "node:path";
import * as z from "zod/mini";
import { type HelpAnswer, splitSubcommand } from "../../model/help.ts";
import { lazily } from "../../model/once.ts";
import { findTools } from "../entry-points.ts";
import type { Holding, SourceKind } from "./kind.ts";
import { idFrom, sentenceOf } from "./kind.ts";

const NOT_ASKED: HelpAnswer = { kind: "unreadable", why: "it was not asked" };

export const sub: SourceKind = {
  name: "sub",
  rank: 2,
  settings: { subcommands: z.array(z.string().check(z.minLength(1))) },
  hold(suite, targets) {
    const answers = new Map(suite.config.sources.subcommands?.map((one) => [one, suite.helps?.get(one) ?? NOT_ASKED]));
    const named = new Set(targets);
    const listed = new Set<string>();
    const holding = { withoutRow: [] as Holding["withoutRow"], unread: [] as Holding["withoutRow"] };
    for (const [tool, answer] of answers) {
      const stem = basename(tool).replace(/(?<=.)\.\w+$/, "");
      if (answer.kind === "unreadable") {
        const behavior = `the subcommands of ${tool} are not known: ${answer.why}`;
        holding.unread.push({ source: `sub:${tool}/*`, id: idFrom(`${stem}-subcommands`), behavior });
        continue;
      }
      for (const { name, aliases, description } of answer.subcommands) {
        const spellings = [name, ...aliases].map((word) => `${tool}/${word}`);
        for (const spelling of spellings) listed.add(spelling);
        if (spellings.some((spelling) => named.has(spelling))) continue;
        const behavior = sentenceOf(description) || `The command ${basename(tool)} ${name} does what it says.`;
        holding.withoutRow.push({ source: `sub:${tool}/${name}`, id: idFrom(`${stem}-${name}`), behavior });
      }
    }

    const tools = lazily(() => findTools(suite));
    const whyGone = (target: string): string | undefined => {
      const { tool } = splitSubcommand(target);
      if (tool === "") return "names no tool; write sub:TOOL/NAME";
      const answer = answers.get(tool);
      if (!answer) return tools().has(tool) ? undefined : "names a tool that is not an entry point of this checkout";
      return answer.kind === "unreadable" || listed.has(target) ? undefined : `is not in the help of ${tool}`;
    };
    const doubtOf = (target: string): string | undefined =>
      answers.has(splitSubcommand(target).tool)
        ? undefined
        : "its tool is not in sources.subcommands, so it was not asked";
    return { ...holding, gone: targets.map(whyGone), doubtOf };
  },
};
