import Papa from "papaparse";
import { LIMITS, overLimit } from "../model/limits.ts";
import { Refusal, unknownName } from "../model/refusal.ts";
import { COLUMNS, type Column, type Row, STATUSES, type Status } from "../model/row.ts";

/** A ledger file, kept so that writing it back gives the same bytes. */
export interface Table {
  file: string;
  /** The byte order mark, or nothing. */
  mark: string;
  /** Each line's cells as written, and its line end. */
  lines: { cells: string[]; end: string }[];
  header: { index: number; width: number; columns: Record<Column, number> };
  rows: Row[];
  /** Malformed rows, each with its file and line. They are not among `rows`. */
  faults: string[];
}

export const EMPTY_LEDGER = `${COLUMNS.join("\t")}\n`;

/** A file that went through several conversions has several returns. */
const LINE_END = /\r{0,8}\n|\r/g;

/** Refuses a ledger that is past a limit. */
export function lineEndsOf(text: string, file: string): string[] {
  if (Buffer.byteLength(text) > LIMITS.ledgerBytes) throw new Refusal(`${file}: ${overLimit(LIMITS.ledgerBytes)}`);
  const ends: string[] = [];
  let start = 0;
  const refuseLong = (end: number): void => {
    if (end - start <= LIMITS.ledgerLineCharacters) return;
    throw new Refusal(
      `${file}:${ends.length + 1}: the line is over the limit of ${LIMITS.ledgerLineCharacters} characters`,
    );
  };
  for (const { 0: end, index = 0 } of text.matchAll(LINE_END)) {
    refuseLong(index);
    start = index + end.length;
    if (ends.push(end) > LIMITS.ledgerLines)
      throw new Refusal(`${file}: it is over the limit of ${LIMITS.ledgerLines} lines`);
  }
  refuseLong(text.length);
  return ends;
}

export function parseTable(text: string, file: string): Table {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const body = text.slice(mark.length);
  const ends = lineEndsOf(body, file);
  // fastMode gives quotes no meaning. Otherwise a cell that merely starts with one swallows the next rows.
  const options = { delimiter: "\t", newline: "\n", fastMode: true } as const;
  // The added line keeps papaparse from taking a second mark off the text.
  const cells = Papa.parse<string[]>(`\n${body.replace(LINE_END, "\n")}`, options).data.slice(1);
  const lines = cells.map((line, index) => ({ cells: line, end: ends[index] ?? "" }));
  const table: Table = { file, mark, lines, header: findHeader(lines, file), rows: [], faults: [] };

  const firstUse = new Map<string, number>();
  for (let index = table.header.index + 1; index < lines.length; index++) {
    const values = lines[index]?.cells.map(cellValue) ?? [];
    if (values.every((value) => value === "")) continue;
    const cell = (column: Column): string => values[table.header.columns[column]] ?? "";
    const [id, source, behavior, status, ref, evidence] = COLUMNS.map(cell) as [
      string,
      string,
      string,
      string,
      string,
      string,
    ];
    const row: Row = { id, source, behavior, status: status.toLowerCase() as Status, ref, evidence, line: index + 1 };
    const fault = shapeFault(values, table.header) ?? rowFault(row, firstUse.get(id));
    if (!firstUse.has(id)) firstUse.set(id, row.line);
    if (fault) table.faults.push(`${file}:${row.line}: ${fault}`);
    else table.rows.push(row);
  }
  return table;
}

export function formatTable({ mark, lines }: Table): string {
  return mark + lines.map(({ cells, end }) => cells.join("\t") + end).join("");
}

/** A cell is quoted only when the whole of it is, as a spreadsheet writes it. */
export function isQuoted(cell: string): boolean {
  return (
    cell.length > 1 &&
    cell.startsWith('"') &&
    cell.endsWith('"') &&
    !cell.slice(1, -1).replaceAll('""', "").includes('"')
  );
}

export function cellValue(written: string): string {
  const cell = written.trim();
  return isQuoted(cell) ? cell.slice(1, -1).replaceAll('""', '"').trim() : cell;
}

function findHeader(lines: Table["lines"], file: string): Table["header"] {
  const namesOf = (cells: string[]): string[] => cells.map((cell) => cellValue(cell).toLowerCase());
  const index = lines.findIndex(({ cells }) => cells.some((cell) => cellValue(cell) !== ""));
  const wanted = `the columns ${COLUMNS.join(", ")}, separated by tabs`;
  if (index < 0) throw new Refusal(`${file}:1: the ledger is empty; its first line must name ${wanted}`);
  const names = namesOf(lines[index]?.cells ?? []);
  const refuse = (cause: string): never => {
    throw new Refusal(`${file}:${index + 1}: ${cause}`);
  };
  const missing = COLUMNS.filter((column) => !names.includes(column));
  if (missing.length > 0) {
    const later = lines.findIndex(({ cells }) => COLUMNS.every((column) => namesOf(cells).includes(column)));
    if (later >= 0) refuse(`a title or note stands above the header, which is on line ${later + 1}; remove it`);
    const [only = ""] = names;
    if (only.includes("\0")) refuse("this is not UTF-8 text; save the file as UTF-8");
    const separator = Object.entries(SEPARATORS).find(([sign]) => only.includes("status") && only.includes(sign));
    if (names.length === 1 && separator)
      refuse(`the cells are separated by ${separator[1]}; save the file with tabs between them`);
    refuse(`the header lacks ${missing.join(", ")}; the first line must name ${wanted}`);
  }
  const twice = COLUMNS.find((column) => names.indexOf(column) !== names.lastIndexOf(column));
  if (twice) refuse(`the header names the column ${twice} twice; keep one`);
  const columns = Object.fromEntries(COLUMNS.map((column) => [column, names.indexOf(column)]));
  return { index, width: names.length, columns: columns as Record<Column, number> };
}

const SEPARATORS = { ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces" };

function shapeFault(values: string[], { width, columns }: Table["header"]): string | undefined {
  const hasStatus = STATUSES.includes(values[columns.status]?.toLowerCase() as Status);
  if (!hasStatus && values.some((value) => value.startsWith('"') !== value.endsWith('"'))) {
    return "the row has no known status, and a quote that is not closed; a cell may not hold a line break or a tab";
  }
  if (values.slice(width).some((value) => value !== "")) {
    return `the row has ${values.length} cells and the header ${width}; a cell may not hold a tab`;
  }
  if (values.length > Math.max(columns.id, columns.source, columns.behavior, columns.status)) return undefined;
  return `the row has ${values.length} of ${width} cells; cells are separated by tabs`;
}

function rowFault(row: Row, firstUse: number | undefined): string | undefined {
  const empty = (["id", "source", "behavior", "status"] as const).find((column) => row[column] === "");
  if (empty) return `the row has no ${empty}`;
  if (/[\s,[\]]/.test(row.id))
    return `the id ${JSON.stringify(row.id)} holds a space, comma or bracket, so no claim could name it`;
  if (firstUse !== undefined) return `the id ${row.id} is already used on line ${firstUse}`;
  return STATUSES.includes(row.status) ? undefined : unknownName("status", row.status, STATUSES);
}
