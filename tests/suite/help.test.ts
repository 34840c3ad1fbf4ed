import t from "tap";
import { nearest } from "../../harness/model/refusal.ts";
import { readHelp } from "../../harness/suite/help/read-help.ts";
import { subcommandsOf } from "../../harness/usage/invocation.ts";

const CLICK =
  "Usage: tool [OPTIONS] COMMAND [ARGS]...\n\nOptions:\n  -c, --config TEXT  A file.\n  -v, --verbose      Say more.\n  --help             Show help.\n\nCommands:\n  add (a)  Add a\n           note to\n           it.\n  list     List.\n";
const HELPS = {
  click: [CLICK, "add|a=Add a note to it.; list=List."],
  "CRLF and colours": [
    CLICK.replaceAll("\n", "\r\n").replace("list", "\x1b[1mlist\x1b[0m"),
    "add|a=Add a note to it.; list=List.",
  ],
  boxes: [
    "╭─ Commands ─────────╮\n│ greet (g)   Say    │\n│             hello. │\n╰────────────────────╯\n╭─ Upkeep ───────────╮\n│ tidy   Tidy up.    │\n╰────────────────────╯",
    "greet|g=Say hello.; tidy=Tidy up.",
  ],
  argparse: [
    "usage: tool [-h] {add,a,bare} ...\n\npositional arguments:\n  {add,a,bare}\n    add (a)     add a note\n",
    "add|a=add a note; bare=",
  ],
  cobra: [
    'Usage:\n  tool [command]\n\nDaily work:\n  add         Add one\n  synchronize Send all\n\nFlags:\n  -h, --help   help\n\nUse "tool [command] --help" for more information about a command.',
    "add=Add one; synchronize=Send all",
  ],
  clap: ["Commands:\n  rm, remove  Drop one\n  list        List [aliases: ls]\n", "rm|remove=Drop one; list|ls=List"],
  commander: ["Commands:\n  add|a [options] <text>  Add\n  list\n", "add|a=Add; list="],
  yargs: [
    "cli.js [command]\n\nCommands:\n  cli.js add <text>  Add      [aliases: a]\n  cli.js list        List\n",
    "add|a=Add; list=List",
  ],
  docopt: ["Usage:\n  tool add <text>\n  tool [-v] (list|tidy)\n  tool --version\n", "add=; list=; tidy="],
  shell: [
    '  Actions:\n    add "A\n    B"\n    a TEXT\n      Adds.\n\n    list [TERM...]\n      Lists.\n',
    "add|a=Adds.; list=Lists.",
  ],
  "no list": ["usage: tool file\n\nExamples:\n  tool notes  Open the notes\n", ""],
};

for (const [name, [text, expected]] of Object.entries(HELPS)) {
  const found = readHelp(text, "tool").subcommands;
  t.equal(found.map((one) => `${[one.name, ...one.aliases].join("|")}=${one.description}`).join("; "), expected, name);
}

for (const [line, expected] of Object.entries({
  "a milk": ["add"],
  "-v add": ["add"],
  "-vc add list": ["list"],
  "--config add list": ["list"],
  "--config=x add": ["add"],
  "list add": ["list"],
  "add --help": [undefined],
  "add -- --help": ["add"],
  "other add": [undefined],
  "--hidden add list": ["add", "list"],
}))
  t.same([...subcommandsOf(line.split(" "), readHelp(CLICK, "tool"))], expected, line);

for (const [typed, meant] of [
  ["--jsno", "--json"],
  ["--fail", "--fail-fast"],
  ["--banana", undefined],
])
  t.equal(nearest(typed ?? "", ["--json", "--fail-fast"]), meant, typed);
