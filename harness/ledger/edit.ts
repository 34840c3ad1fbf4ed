import { accessSync, constants } from "node:fs";
import { LIMITS } from "../model/limits.ts";
import { isInstalled } from "../model/paths.ts";
import { messageOf, Refusal } from "../model/refusal.ts";
import { COLUMNS, type Column } from "../model/row.ts";
import type { Suite } from "../model/suite.ts";
import { readText } from "../suite/text.ts";
import { cellValue, formatTable, isQuoted, lineEndsOf, parseTable, type Table } from "./table.ts";
import type { Turn } from "./turn.ts";

export type Cells = Partial<Record<Column, string>>;

export function readTable(file: string): Table {
  return parseTable(ledgerText(file), file);
}

function ledgerText(file: string): string {
  return readText(file, { keepMark: true, most: LIMITS.ledgerBytes });
}

/** While the ledger is being edited: whether all is still as the edit found it. */
let isUndisturbed = (): boolean => true;

/** Reads, changes and replaces the ledger under a lock. If `change` throws, nothing is written. */
export async function editLedger<T>(suite: Suite, change: (table: Table) => T | Promise<T>): Promise<T> {
  refuseInstalled(suite);
  const { ledgerFile } = suite;
  const turn = await lockLedger(suite);
  try {
    const before = ledgerText(ledgerFile);
    isUndisturbed = () => ledgerText(ledgerFile) === before && turn.isHeld();
    const table = parseTable(before, ledgerFile);
    const outcome = await change(table);
    const after = formatTable(table);
    lineEndsOf(after, `${ledgerFile} with this change`);
    if (after !== before) await replaceFile(ledgerFile, after);
    return outcome;
  } finally {
    isUndisturbed = () => true;
    turn.release();
  }
}

async function lockLedger({ ledgerFile, dir }: Suite): Promise<Turn> {
  try {
    for (const path of [ledgerFile, dir]) accessSync(path, constants.W_OK);
    return await (await import("./turn.ts")).takeTurn(ledgerFile);
  } catch (error) {
    throw new Refusal(`cannot change ${ledgerFile}: ${messageOf(error)}`);
  }
}

/** For the ledger and its receipts. A writer that was paused may have been overtaken, and must not undo that work. */
export async function replaceFile(file: string, text: string): Promise<void> {
  const { writeWhole } = await import("../model/write-whole.ts");
  try {
    writeWhole(file, text, {
      lastCheck() {
        if (!isUndisturbed()) throw new Error("another writer came to the ledger meanwhile; try again");
      },
    });
  } catch (error) {
    throw new Refusal(`cannot change ${file}, which is left as it was: ${messageOf(error)}`);
  }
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
