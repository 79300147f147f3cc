import { type CaseResult, tallies } from '../gate/compare.ts';
import type { ColumnResult, Verdict } from '../model/verdict.ts';
import { oneLine, printable, quote } from '../text/display.ts';
import { alignColumns } from './columns.ts';
import {
  approvalTemplate,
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

function columnLines(column: ColumnResult, named: boolean): string[] {
  const changes = labelChanges(column).map(
    ([name, before, after]) => `${oneLine(name, 40)} ${oneLine(before, 40)} → ${oneLine(after, 40)}`,
  );
  return [
    ...(named ? [`Column ${oneLine(column.name, 100)}`] : []),
    ...alignColumns(scoreTable(column)),
    '',
    ...alignColumns(costTable(column)),
    ...(changes.length > 0 ? ['', `  Changed: ${changes.join('; ')}`] : []),
    '',
  ];
}

function caseLines(result: CaseResult, named: boolean): string[] {
  const shown = examples(result);
  const description = (shown.candidate ?? shown.baseline)?.detail?.description;
  return [
    `  ${oneLine(result.id, 100)}${named ? ` [${oneLine(result.column, 60)}]` : ''}  ${tallies(result)}  ${status(result)}`,
    ...(description ? [`      ${oneLine(description, 160)}`] : []),
    ...SIDES.flatMap((side) => {
      const trial = shown[side];
      return trial
        ? [
            `      ${side.padEnd(9)} ${quote(trial.detail?.output ?? '', 200)}`,
            ...faultsOf(trial).map((fault) => `        ✗ ${oneLine(fault, 400)}`),
          ]
        : [];
    }),
  ];
}

/** The totals, the cases that changed, and last the verdict, where a reader of a log will see it. */
export function terminalReport(
  verdict: Verdict,
  { decide, mostCases }: { decide: boolean; mostCases: number },
): string {
  const named = verdict.columns.length > 1;
  const cases = worstFirst(verdict);
  const notable = verdict.verdict === 'invalid' ? [] : cases.filter(isNotable);
  const template = decide ? approvalTemplate(notable) : undefined;
  const lines = [
    ...verdict.columns.flatMap((column) => columnLines(column, named)),
    ...(cases.length > 0 ? [changeSummary(cases)] : []),
    ...notable.slice(0, mostCases).flatMap((result) => caseLines(result, named)),
    ...(notable.length > mostCases
      ? [`  … and ${notable.length - mostCases} more: see --json, or the report in --out`]
      : []),
    ...(verdict.notes.length > 0 ? ['', 'Notes', ...verdict.notes.map((note) => `  - ${note}`)] : []),
    ...(template
      ? [
          '',
          'To accept a trade-off on purpose, put it in a file and pass that as --approvals:',
          template.replace(/^/gm, '  '),
        ]
      : []),
    ...(decide || verdict.verdict === 'invalid'
      ? ['', HEADLINES[verdict.verdict], ...verdict.reasons.map((reason) => `  - ${reason}`)]
      : []),
  ];
  return `${printable(lines.join('\n')).replace(/^\n+/, '')}\n`;
}
