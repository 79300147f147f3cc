import { examples } from '../../gate/examples.ts';
import type { CaseResult } from '../../model/comparison.ts';
import { caseTitle } from '../../model/comparison.ts';
import type { SuiteVerdict, Verdict } from '../../model/verdict.ts';
import { alignColumns } from '../../text/columns.ts';
import { isolate, oneLine, quote } from '../../text/display.ts';
import { loggable } from '../../text/logged.ts';
import { tallies } from '../languages/en/format.ts';
import { en } from '../languages/en/index.ts';
import { approvalTemplate } from './approvals.ts';
import { allCases, changeSummary, notableCases, placeIn, postedExamples, status } from './cases.ts';
import { shownCauses } from './causes.ts';
import { commitsLine, type ShownChange, shownChanges } from './changes.ts';
import { stateHeadline, stateNotes, stateReasons, suiteTable } from './statement.ts';
import { describeStates, FIELDS_POSTED } from './states.ts';
import { totalTables } from './totals.ts';

/** The page shows them all. */
const MAX_CHANGES = 20;

function diffLines({ title, lines }: ShownChange): string[] {
  return [title, ...lines.map(({ sign, text }) => `  ${sign} ${isolate(text)}`)];
}

function causeLines(verdict: Verdict): string[] {
  const lines = shownCauses(verdict).flatMap(({ sentence, edits }) => [
    sentence,
    ...edits.flatMap(diffLines).map((line) => `  ${line}`),
  ]);
  return lines.length > 0 ? ['', 'Cause', ...lines.map((line) => `  ${line}`)] : [];
}

function changeLines(suite: SuiteVerdict): string[] {
  const changes = shownChanges(suite);
  const lines = [
    ...[commitsLine(suite) ?? []].flat(),
    ...changes.slice(0, MAX_CHANGES).flatMap(diffLines),
    ...(changes.length > MAX_CHANGES ? [`… and ${changes.length - MAX_CHANGES} more`] : []),
  ];
  return lines.length > 0 ? ['What changed', ...lines.map((line) => `  ${line}`), ''] : [];
}

function suiteLines(suite: SuiteVerdict, verdict: Verdict): string[] {
  return [
    ...(verdict.suites.length > 1 && suite.columns.length > 0 ? [`Suite ${oneLine(suite.name, 100)}`] : []),
    ...suite.columns.flatMap((column) => [
      ...(suite.columns.length > 1 ? [`Column ${oneLine(column.name, 100)}`] : []),
      ...totalTables(column).flatMap((table) => [...alignColumns(table), '']),
    ]),
    ...changeLines(suite),
  ];
}

function caseLines(result: CaseResult, verdict: Verdict): string[] {
  const shown = examples(result);
  const description = (shown.candidate ?? shown.baseline)?.detail?.description;
  const place = placeIn(verdict, result.suite, result.column);
  return [
    `  ${isolate(oneLine(caseTitle(result), 100))}${place && ` [${isolate(oneLine(place, 80))}]`}  ${tallies(result)}  ${status(result)}`,
    ...(description ? [`      ${oneLine(description, 160)}`] : []),
    ...postedExamples(result).flatMap(({ side, output, scores, faults }) => [
      `      ${side.padEnd(9)} ${quote(output, 250)}`,
      ...(scores ? [`        scores: ${oneLine(scores, 200)}`] : []),
      ...faults.map((fault) => `        ✗ ${oneLine(fault, 400)}`),
    ]),
    ...describeStates(result, FIELDS_POSTED).map((line) => `      ${oneLine(line, 500)}`),
  ];
}

function decisionLines(verdict: Verdict): string[] {
  const [template, suites] = [approvalTemplate(verdict), suiteTable(verdict)];
  return [
    ...(template ? ['', en.verdict.toAccept, template.replace(/^/gm, '  ')] : []),
    ...(suites ? ['', ...alignColumns(suites)] : []),
    ...causeLines(verdict),
    '',
    stateHeadline(verdict),
    ...stateReasons(verdict).map((reason) => `  - ${reason}`),
  ];
}

/** The totals, what changed, the cases that moved, and last the verdict, where a reader of a log will see it. */
export function terminalReport(
  verdict: Verdict,
  { decide, mostCases }: { decide: boolean; mostCases: number },
): string {
  const [cases, notable, notes] = [allCases(verdict), notableCases(verdict), stateNotes(verdict)];
  const lines = [
    ...verdict.suites.flatMap((suite) => suiteLines(suite, verdict)),
    ...(cases.length > 0 ? [changeSummary(cases)] : []),
    ...notable.slice(0, mostCases).flatMap((result) => caseLines(result, verdict)),
    ...(notable.length > mostCases
      ? [`  … and ${notable.length - mostCases} more: see --json, or the report in --out`]
      : []),
    ...(notes.length > 0 ? ['', 'Notes', ...notes.map((note) => `  - ${note}`)] : []),
    ...(decide || verdict.verdict === 'invalid' ? decisionLines(verdict) : []),
  ];
  return `${loggable(lines.join('\n')).replace(/^\n+/, '')}\n`;
}
