import { renameSync } from "node:fs";
import type { Check } from "verify-ledger";

/** One item of feedback: a choice made in a form, or a message that the captain typed. */
export interface Feedback {
  tag: "choice" | "message";
  question: string;
  answer: string;
}

export interface Review {
  page: string;
  /** The captain presses Send, or Send & End. */
  send(items: Feedback[], how?: { end: boolean }): void;
}

/** Like lavish-axi 0.1.71, `poll <file>` blocks until there is feedback, and hands it out once. */
const LAVISH = `[ "$1" = poll ] || exit 2
until [ -e "$2.feedback" ]; do sleep 0.2; done
cat "$2.feedback" && rm "$2.feedback"`;

export function openReview({ standIn, write }: Check): Review {
  standIn("lavish-axi", LAVISH);
  const page = write("data/plan review.html", "<h1>Plan</h1>\n");
  return {
    page,
    send(items, how) {
      const session = [
        "session:",
        `  file: ${page}`,
        "  status: feedback",
        ...(how?.end ? ["  session_ended: true"] : []),
      ];
      const prompts = [`prompts[${items.length}]{uid,prompt,selector,tag,text}:`, ...items.map(row)];
      renameSync(write(`${page}.draft`, `${[...session, ...prompts].join("\n")}\n`), `${page}.feedback`);
    },
  };
}

function row({ tag, question, answer }: Feedback, index: number): string {
  const prompt = `Answer\n\nContext data:\n${JSON.stringify({ question, answer }, null, 2)}`;
  return `  "${index + 1}",${JSON.stringify(prompt)},form,${tag},Answer`;
}
