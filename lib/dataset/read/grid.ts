/** One row of a CSV file or a sheet. `line` is where it starts in the file, or its number in the sheet. */
export interface GridRow {
  line: number;
  cells: string[];
  /** Why a cell of this row cannot be read. */
  problem?: string;
  /** How a cell of this row may differ from what was typed. */
  doubt?: string;
}

/** Something that was read in a way that its writer may not have meant. */
export interface ReadWarning {
  line: number;
  message: string;
}

/** A table's cells, before it is known which row is the header. */
export interface Grid {
  rows: GridRow[];
  /** Absent for a sheet. */
  delimiter?: string;
  doubts: ReadWarning[];
}

export function isBlank(cell: string | undefined): boolean {
  return cell === undefined || cell.trim() === '';
}

export function filledCells(row: GridRow | undefined): string[] {
  return row?.cells.filter((cell) => !isBlank(cell)) ?? [];
}

export function hasContent(row: GridRow): boolean {
  return !row.cells.every(isBlank);
}
