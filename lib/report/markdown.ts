import { type CaseResult, tallies } from '../gate/compare.ts';
import type { ColumnResult, Verdict } from '../model/verdict.ts';
import { isolate, oneLine } from '../text/display.ts';
import {
  changeSummary,
  costTable,
  examples,
  faultsOf,
  HEADLINES,
  isNotable,
  labelChanges,
  SIDES,
  scoreTable,
  status,
  worstFirst,
} from './view.ts';

/** A pull-request comment takes 65,536 characters, which is the tighter of GitHub's two limits. */
const MAX_BYTES = 60_000;

/** One line of plain text. The word joiner keeps GitHub from making a mention or a link of it. */
function text(raw: string, length = 600): string {
  return oneLine(raw, length)
    .replace(/[&<>`*[\]|\\~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]/gu, (char) => `&#${char.charCodeAt(0)};`)
    .replace(/@|:(?=\/\/|\w+:)|www(?=\.)|(?<!&)#(?=\d)/gi, '$&\u2060');
}

function table([header = [], ...rows]: readonly string[][]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const escaped = (cells: readonly string[]): string => line(cells.map((cell) => text(cell, 200)));
  return [escaped(header), line(header.map(() => '---')), ...rows.map(escaped)].join('\n');
}

function columnSection(column: ColumnResult): string {
  const changes = labelChanges(column);
  const tables = [
    scoreTable(column),
    costTable(column),
    ...(changes.length > 0 ? [[['what changed', ...SIDES], ...changes]] : []),
  ];
  return [`### ${text(column.name)}`, ...tables.map(table)].join('\n\n');
}

function caseItem(result: CaseResult, named: boolean): string {
  const shown = examples(result);
  const sides = SIDES.flatMap((side) => {
    const trial = shown[side];
    return trial
      ? [
          `  - ${side}: <code>${isolate(text(trial.detail?.output ?? '', 300))}</code>`,
          ...faultsOf(trial).map((fault) => `    - ✗ ${text(fault)}`),
        ]
      : [];
  });
  return [
    `- <code>${text(result.id)}</code>${named ? ` (${text(result.column)})` : ''} ${tallies(result)}, **${status(result)}**`,
    ...sides,
  ].join('\n');
}

function* sections(verdict: Verdict): Generator<string> {
  const cases = worstFirst(verdict);
  const named = verdict.columns.length > 1;
  yield `## ${HEADLINES[verdict.verdict]}\n`;
  for (const reason of verdict.reasons) yield `- ${text(reason, 1500)}`;
  for (const note of verdict.notes.slice(0, 30)) yield `\n> ${text(note)}`;
  if (!named) yield* verdict.columns.map((column) => `\n${columnSection(column)}`);
  if (cases.length > 0) yield `\n### ${changeSummary(cases)}\n`;
  for (const result of cases) if (isNotable(result)) yield caseItem(result, named);
  if (named) yield* verdict.columns.map((column) => `\n${columnSection(column)}`);
}

/** For a pull request or a job summary. The worst comes first, so what does not fit matters least. */
export function markdownReport(verdict: Verdict): string {
  let page = '';
  let bytes = 0;
  for (const section of sections(verdict)) {
    bytes += Buffer.byteLength(section) + 1;
    if (bytes > MAX_BYTES) return `${page}\n_Shortened to fit. The rest is in report.html._\n`;
    page += `${section}\n`;
  }
  return page;
}
