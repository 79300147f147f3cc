import { join } from 'node:path';
import type { Verdict } from '../model/verdict.ts';
import { jsonReport } from '../report/verdict/json.ts';
import { terminalReport } from '../report/verdict/terminal.ts';
import { printPieces, progress } from './output.ts';

/** A verdict is read for its end, and a diff for its cases. */
const MOST_CASES = { verdict: 50, diff: 1000 };

export function printVerdict(verdict: Verdict, { json, out }: { json?: boolean; out?: string }): Promise<void> {
  if (out && verdict.suites.some(({ columns }) => columns.length > 0))
    progress(`Report: ${join(out, 'report.html')}\n`);
  return printPieces(
    json ? jsonReport(verdict) : [terminalReport(verdict, { decide: true, mostCases: MOST_CASES.verdict })],
  );
}

export function printDiff(verdict: Verdict, { json }: { json?: boolean }): Promise<void> {
  return printPieces(
    json ? jsonReport(verdict) : [terminalReport(verdict, { decide: false, mostCases: MOST_CASES.diff })],
  );
}
