import { accessSync, constants } from "node:fs";
import { isInstalled } from "../model/paths.ts";
import { codeOf, messageOf, Refusal } from "../model/refusal.ts";
import { COLUMNS, type Column } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { readText } from "../suite/text.ts";
import { cellValue, formatTable, isQuoted, parseTable, type Table } from "./table.ts";

export type Cells = Partial<Record<Column, string>>;

export function readTable(file: string): Table {
  return parseTable(readText(file, { keepMark: true }), file);
}

/** Reads, changes and replaces the ledger under a lock. If `change` throws, nothing is written. */
export async function editLedger<T>(suite: Suite, change: (table: Table) => T | Promise<T>): Promise<T> {
  refuseInstalled(suite);
  const release = await lockLedger(suite);
  try {
    const table = readTable(suite.ledgerFile);
    const before = formatTable(table);
    const outcome = await change(table);
    if (formatTable(table) !== before) await replaceFile(suite.ledgerFile, formatTable(table));
    return outcome;
  } finally {
    await release();
  }
}

async function lockLedger({ ledgerFile, dir }: Suite): Promise<() => Promise<void>> {
  const { lock } = (await import("proper-lockfile")).default;
  try {
    // The lock would keep retrying where it can never be taken.
    for (const path of [ledgerFile, dir]) accessSync(path, constants.W_OK);
    return await lock(ledgerFile, { retries: { retries: 400, minTimeout: 20, maxTimeout: 100, randomize: true } });
  } catch (error) {
    const cause = codeOf(error) === "ELOCKED" ? "another verify is changing it; try again" : messageOf(error);
    throw new Refusal(`cannot change ${ledgerFile}: ${cause}`);
  }
}

/** Renames into place, and keeps the file's mode and any link to it. */
export async function replaceFile(file: string, text: string): Promise<void> {
  await (await import("write-file-atomic")).default(file, text);
}

export function refuseInstalled(suite: Suite): void {
  if (!isInstalled(suite.dir)) return;
  throw new Refusal(
    `${suite.dir} is inside an installed package, and an upgrade would undo the change; run \`verify init\` in the checkout for a suite of your own`,
  );
}

/** The lines, from 1, that have this id, well-formed or not. */
export function linesWithId({ lines, header }: Table, id: string): number[] {
  return lines.flatMap(({ cells }, index) =>
    index > header.index && cellValue(cells[header.columns.id] ?? "") === id ? index + 1 : [],
  );
}

/** Changes the cells that differ, and no other byte. */
export function setCells(table: Table, line: number, values: Cells): void {
  const cells = table.lines[line - 1]?.cells ?? [];
  const quotesAll = isQuoted(table.lines[table.header.index]?.cells[0]?.trim() ?? "");
  for (const column of COLUMNS) {
    const value = values[column]?.replace(/[\t\r\n]+/g, " ").trim();
    const position = table.header.columns[column];
    if (value === undefined || value === cellValue(cells[position] ?? "")) continue;
    while (cells.length < position) cells.push("");
    cells[position] = quotesAll || isQuoted(value) ? `"${value.replaceAll('"', '""')}"` : value;
  }
}

export function appendRow(table: Table, values: Cells): void {
  const end = table.lines[table.header.index]?.end || "\n";
  const last = table.lines.at(-1);
  // After a final line end there is one empty line, and the new row goes before it.
  if (last?.cells.join("\t") === "") table.lines.pop();
  else if (last) last.end = end;
  table.lines.push({ cells: Array(table.header.width).fill(""), end });
  setCells(table, table.lines.length, values);
  table.lines.push({ cells: [""], end: "" });
}
