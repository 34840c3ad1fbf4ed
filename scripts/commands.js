// Writes docs/commands.md from the table of commands. With --print it only prints it.
import { writeFileSync } from "node:fs";
import { register } from "tsx/esm/api";

register();
const { GROUPS } = await import("../harness/cli/catalog.ts");
const { declareCommand, statusesOf } = await import("../harness/cli/command.ts");

const COMMON = ["--suite", "--checkout", "--explain"];
const cell = (text) => text.replace(/[|*]|<(?=\w+>)/g, "\\$&");
const table = (head, rows) => (rows.length > 0 ? [head, "|---|---|", ...rows].join("\n") : "");
const flagRow = ({ flags, description, argChoices, defaultValue }) => {
  const facts = [
    argChoices && `one of ${argChoices.join(", ")}`,
    ["string", "number"].includes(typeof defaultValue) && `default: ${defaultValue}`,
  ].filter(Boolean);
  // The number of jobs depends on the machine.
  const text = flags.includes("--jobs")
    ? description.replace(/default: \d+/, "default: one a core, from 4 to 16")
    : description;
  return `| \`${flags.replaceAll("|", "\\|")}\` | ${cell(text)}${facts.length > 0 ? ` (${facts.join("; ")})` : ""} |`;
};

const sections = [];
let common = [];
for (const [name, summary] of Object.values(GROUPS).flatMap(Object.entries)) {
  const { default: spec } = await import(`../harness/cli/commands/${name}.ts`);
  const command = declareCommand(name, summary, spec);
  common = command.options.filter(({ long }) => COMMON.includes(long));
  const operands = command.registeredArguments.map(
    (one) => `| \`${one.name().toUpperCase()}\` | ${cell(one.description)} |`,
  );
  const flags = command.options.filter((option) => !common.includes(option) && !option.hidden).map(flagRow);
  const statuses = statusesOf(spec).map(([status, means]) => `| ${status} | ${cell(means)} |`);
  sections.push(
    `## ${name}`,
    `\`verify ${name} ${command.usage()}\``,
    `${command.description()} ${cell(spec.about)}`,
    table("| argument or flag | meaning |", [...operands, ...flags]),
    table("| exit status | meaning |", statuses),
  );
}

const page = [
  "# Commands",
  "This page is written by `node scripts/commands.js`, from the same table as `verify COMMAND --explain`. The [glossary](glossary.md) defines its words.",
  ...Object.entries(GROUPS).map(([title, commands]) =>
    table(
      `| ${title} | |`,
      Object.entries(commands).map(([name, summary]) => `| [${name}](#${name}) | ${summary} |`),
    ),
  ),
  table("| every command takes | meaning |", common.map(flagRow)),
  ...sections,
];
const text = `${page.filter(Boolean).join("\n\n")}\n`;
if (process.argv.includes("--print")) process.stdout.write(text);
else writeFileSync(new URL("../docs/commands.md", import.meta.url), text);
