import stringWidth from 'string-width';
import { oneLine } from './display.ts';

const WIDTH = 120;

function padded(cell: string, width: number): string {
  return cell + ' '.repeat(width - stringWidth(cell));
}

/** A table for a terminal. Columns that do not fit go on below, with the first column repeated. */
export function alignColumns(table: readonly (readonly string[])[], indent = '  '): string[] {
  const rows = table.map((row) => row.map((cell) => oneLine(cell, 100)));
  const widths = (rows[0] ?? []).map((_, index) =>
    rows.reduce((widest, row) => Math.max(widest, stringWidth(row[index] ?? '')), 0),
  );
  const blocks: number[][] = [];
  let used = WIDTH;
  for (let index = 1; index < widths.length; index++) {
    const width = (widths[index] ?? 0) + 2;
    if (used + width > WIDTH) {
      blocks.push([0]);
      used = widths[0] ?? 0;
    }
    blocks.at(-1)?.push(index);
    used += width;
  }
  return blocks.flatMap((block) =>
    rows.map((row) =>
      (indent + block.map((index) => padded(row[index] ?? '', widths[index] ?? 0)).join('  ')).trimEnd(),
    ),
  );
}
