import { readFile, stat } from 'node:fs/promises';
import { convertBinary, EncryptionError } from '@borgar/xlsx-convert';
import { strFromU8, Unzip, UnzipInflate, unzipSync } from 'fflate';
import { InputError } from '../../core/errors.ts';
import { unreadable } from '../../core/files.ts';
import { suggest } from '../../core/nearest.ts';
import { listSome } from '../../text/display.ts';
import { filledCells, type Grid, type GridRow } from './grid.ts';
import { findHeader } from './header.ts';
import { readRows, type Workbook } from './sheet.ts';

/** Reading takes about 35 times a workbook's unpacked size in memory, so this keeps it near a gigabyte. */
const MAX_UNPACKED = 32 * 2 ** 20;
/** Deflate packs a thousand to one at most, so one step unpacks no more than 16 MB past the limit. */
const STEP = 16 * 2 ** 10;

function tooLarge(path: string): InputError {
  return new InputError(`${path} is over the limit of 32 MB when unpacked. Save the sheet as "CSV UTF-8".`);
}

/** Counts what really comes out, since the sizes that a zip file states may be wrong. */
function unpacksWithinLimit(bytes: Uint8Array): boolean {
  let size = 0;
  const archive = new Unzip((file) => {
    file.ondata = (error, data) => {
      if (error) throw error;
      size += data.length;
    };
    file.start();
  });
  archive.register(UnzipInflate);
  for (let at = 0; at < bytes.length && size <= MAX_UNPACKED; at += STEP) archive.push(bytes.subarray(at, at + STEP));
  return size <= MAX_UNPACKED;
}

/** The reader knows Excel's `date1904="1"`, but not LibreOffice's `"true"`, which would put dates four years early. */
function countsFrom1904(bytes: Uint8Array): boolean {
  const settings = unzipSync(bytes, { filter: ({ name }) => name === 'xl/workbook.xml' });
  return Object.values(settings).some((xml) => /date1904="(1|true)"/.test(strFromU8(xml)));
}

async function open(path: string): Promise<Workbook> {
  const failed = (error: unknown): never => {
    throw unreadable(path, error);
  };
  if ((await stat(path).catch(failed)).size > MAX_UNPACKED) throw tooLarge(path);
  const bytes = await readFile(path).catch(failed);
  try {
    if (unpacksWithinLimit(bytes)) return { ...(await convertBinary(bytes, path)), from1904: countsFrom1904(bytes) };
  } catch (error) {
    const fault =
      error instanceof EncryptionError
        ? 'has a password, or is an old .xls file'
        : 'is damaged, or is no .xlsx workbook';
    throw new InputError(`${path} ${fault}. Open it and save it as "Excel Workbook", with no password.`);
  }
  throw tooLarge(path);
}

interface Sheet {
  name: string;
  rows: GridRow[];
}

/** The only sheet with a table on it. A sheet of notes or totals may stand beside it. */
function sheetOfCases(path: string, sheets: readonly Sheet[], known: readonly string[]): Sheet | undefined {
  const used = sheets.filter(({ rows }) => rows.length > 0);
  const tables = used.filter(({ rows }) => rows.filter((row) => filledCells(row).length > 1).length > 1);
  const familiar = tables.filter(({ rows }) => findHeader(rows, known)?.familiar);
  const [chosen, ...others] = [familiar, tables, used].find((some) => some.length > 0) ?? [];
  if (others.length === 0) return chosen;
  const names = listSome(used.map(({ name }) => `"${name}"`));
  throw new InputError(`${path} has several sheets: ${names}. Name the one to read, as in "${path}#${chosen?.name}".`);
}

/** One sheet of an .xlsx file: the one that is named, or else the one that holds the table. */
export async function readWorkbook(path: string, name: string | undefined, known: readonly string[]): Promise<Grid> {
  const workbook = await open(path);
  const wanted = workbook.sheets.filter((sheet) => (name === undefined ? !sheet.hidden : sheet.name === name));
  if (name !== undefined && wanted.length === 0) {
    const names = workbook.sheets.map((sheet) => sheet.name);
    throw new InputError(`${path} has no sheet "${name}". ${suggest(name, names)}`);
  }
  const sheets = wanted.map((sheet) => ({ name: sheet.name, rows: readRows(path, workbook, sheet) }));
  const rows = sheetOfCases(path, sheets, known)?.rows ?? [];
  return { rows, doubts: rows.flatMap(({ line, doubt }) => (doubt ? { line, message: doubt } : [])) };
}
