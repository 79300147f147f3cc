import { stringify } from 'csv-stringify/sync';
import { dump } from 'js-yaml';
import { readText } from '../core/files.ts';
import { asText, isObject, type JsonObject } from '../core/json.ts';
import { writeAtomic } from '../core/write.ts';
import { nameIn } from './conform.ts';
import { formatOf, readRecords } from './records.ts';
import { readTable } from './table.ts';

/** New values for one row, by its place among the file's rows. */
export interface Edit {
  index: number;
  fields: JsonObject;
  item: JsonObject;
}

/** Sets each value under the name that the record already uses for it, and touches nothing else. */
function assigned(record: JsonObject, values: JsonObject): JsonObject {
  const names = Object.keys(record);
  return {
    ...record,
    ...Object.fromEntries(
      Object.entries(values).map(([name, value]) => [
        nameIn(names, name) ?? nameIn(names, `item.${name}`) ?? name,
        value,
      ]),
    ),
  };
}

function edited(record: JsonObject, edit: Edit | undefined): JsonObject {
  if (!edit) return record;
  const item = record[nameIn(Object.keys(record), 'item') ?? 'item'];
  return assigned(record, { ...edit.fields, ...(isObject(item) ? { item: assigned(item, edit.item) } : edit.item) });
}

/**
 * Applies edits to a dataset in its own format, as UTF-8. In JSONL the other lines stay as they are. YAML is written
 * anew and would lose its comments, so a file that has some is first copied, and the copy's path is returned.
 */
export async function rewriteDataset(
  path: string,
  edits: readonly Edit[],
  columns: readonly string[],
): Promise<string | undefined> {
  const text = await readText(path);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const byIndex = new Map(edits.map((edit) => [edit.index, edit]));
  const rows = (await readRecords(path, columns)).map((entry, index) => ({
    line: entry.line,
    record: edited('record' in entry ? entry.record : {}, byIndex.get(index)),
  }));
  const records = rows.map(({ record }) => record);

  const writers = {
    jsonl: async () => {
      const lines = text.split(/\r?\n/);
      for (const [index, { line, record }] of rows.entries())
        if (byIndex.has(index)) lines[line - 1] = JSON.stringify(record);
      return lines.join(newline);
    },
    json: async () => `${JSON.stringify(records, null, 2)}\n`,
    yaml: async () => dump(records, { lineWidth: -1 }),
    table: async () => {
      const { delimiter, preamble } = await readTable(path, columns);
      const header = [...new Set(records.flatMap(Object.keys))];
      const table = [
        ...preamble.map(({ cells }) => cells),
        header,
        ...records.map((record) => header.map((name) => asText(record[name]))),
      ];
      return stringify(table, { bom: true, delimiter, record_delimiter: newline, quoted_match: /\n/ });
    },
  };
  const format = formatOf(path);
  const backup = format === 'yaml' && /(^|\s)#/.test(text) ? `${path}.bak` : undefined;
  if (backup) await writeAtomic(backup, text);
  await writeAtomic(path, await writers[format]());
  return backup;
}
