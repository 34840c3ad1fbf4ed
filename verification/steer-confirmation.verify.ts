import { feature } from "verify-ledger";
import { complaintsOf } from "./support/clean-refusal.ts";
import { CURSOR, type Screen, setUpPaintedCrew } from "./support/painted-crew.ts";

const RULE = "─".repeat(20);
const faint = (text: string) => `\x1b[2m${text}\x1b[0m`;
/** `edges` has the four corners, then the rule and the side. */
function box(edges: string, text: string, title = ""): Screen {
  const [a, b, c, d, rule = "", side] = edges;
  const bottom = (rule + title).padEnd(12, rule);
  return [a + rule.repeat(12) + b, `${side} > ${text.padEnd(9)}${CURSOR}${side}`, c + bottom + d];
}
const leftBar = (text: string) => ["┃", `┃ ${text}${CURSOR}`, "┃", "┃ Build · big"];

const OUTCOMES = {
  empty: { means: "a delivery", status: 0, keys: [] },
  pending: { means: "typed but unconfirmed", status: 3, keys: ["<Enter>"] },
  "pending-unproven": { means: "no delivery", status: 1, keys: ["<Enter>"] },
  unknown: { means: "no delivery", status: 1, keys: [] },
};

/** What the worker's screen shows after Enter, its program, the screen, and firstmate's verdict. */
const SCREENS: [string, string, Screen, keyof typeof OUTCOMES][] = [
  ["a prompt between two rules, with a no-break space", "claude", [RULE, `❯\u00a0${CURSOR}`, RULE], "empty"],
  ["a faint suggestion", "codex", [`› ${faint("Explain this code")}`], "empty"],
  ["text at the prompt", "codex", ["› hello"], "pending"],
  ["text that wraps below the prompt", "claude", ["❯ hel", "  lo"], "pending"],
  ["a shell's prompt", "codex", ["› hello", "$ "], "unknown"],
  ["an empty box with a title", "grok", box("╭╮╰╯─│", "", " grok "), "empty"],
  ["an empty box of double lines", "grok", box("╔╗╚╝═║", ""), "empty"],
  ["an empty box of plain characters", "kimi", box("++++-|", ""), "empty"],
  ["text in a box", "kimi", box("┌┐└┘─│", "hello"), "pending"],
  ["text in a box whose sides do not line up", "kimi", box("┏┓┗┛━┃", "hello, and more"), "pending-unproven"],
  ["a box that is half drawn", "grok", box("╭╮╰╯─│", "").slice(0, 2), "unknown"],
  ["a hint beside a left bar", "opencode", leftBar("Ask anything..."), "empty"],
  ["text beside a left bar", "opencode", leftBar("hello"), "pending"],
  ["nothing between Pi's rules", "pi", [RULE, CURSOR, RULE], "empty"],
  ["text between Pi's rules", "pi", [RULE, `hello${CURSOR}`, RULE], "pending"],
  ["the same rules in another program", "codex", [RULE, CURSOR, RULE], "unknown"],
  [
    "Cursor's hint, with the cursor parked below it",
    "cursor-agent",
    [`→ ${faint("Add a follow-up")}`, "", ""],
    "empty",
  ],
  ["a shell's prompt below Cursor's", "cursor-agent", ["→ ", "", "$ "], "unknown"],
];

export default feature({ needs: ["tmux", "bin/fm-send.sh"], proves: ["fm-send"] }, async (check) => {
  const { bin, claim } = check;
  const crew = setUpPaintedCrew(check);

  for (const [shows, program, screen, verdict] of SCREENS) {
    const id = await crew.seat({ program, screen });
    const { means, status, keys } = OUTCOMES[verdict];
    const ran = await bin("fm-send.sh", id, "hello");
    const said = status === 0 ? [] : [`verdict=${verdict};`];
    await claim(`${shows} counts as ${means}, and the text is typed once`)
      .value([ran.status, ...complaintsOf(ran, said)], "its status and complaints")
      .equals([status, ...said])
      .value(() => crew.workerLog(id), "the worker's log")
      .equals(["<started>", "hello", ...keys])
      .within(10);
  }

  const queued = await crew.seat({ screen: ["Working (esc to interrupt)", "", "› hello"] });
  await claim("text that a busy worker has queued counts as a delivery")
    .succeeded(bin("fm-send.sh", queued, "hello"))
    .value(() => crew.workerLog(queued), "the worker's log")
    .equals(["<started>", "hello", "<Enter>"])
    .within(10);

  const woken = await crew.seat({ screen: ["Ready"], next: ["Working..."] });
  const patient = check.using({ env: { FM_SEND_RETRIES: "50", FM_SEND_SLEEP: "0.2" } });
  await claim("a screen of no known shape counts as a delivery once it turns busy")
    .succeeded(patient.bin("fm-send.sh", woken, "hello"))
    .value(() => crew.workerLog(woken), "the worker's log")
    .equals(["<started>", "hello"])
    .within(10);
});
