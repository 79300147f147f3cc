import { join } from 'node:path';
import { ownCommand } from '../core/own-command.ts';
import type { Verdict } from '../model/verdict.ts';
import { jsonReport } from '../report/verdict/json.ts';
import { terminalReport } from '../report/verdict/terminal.ts';
import { listTargets } from '../search/targets.ts';
import { printable, shellWords } from '../text/display.ts';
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

/** The commands to go on with after a check that was started with `args`. `chosen` are the values of its `--case`. */
export function nextCommands(
  { verdict, suites }: Verdict,
  args: readonly string[],
  chosen: readonly string[] = [],
): string[] {
  const without = (...words: string[]): string[] =>
    args.filter((word) => !words.includes(word.replace(/^(--case)=.*/, '$1')));
  const line = (purpose: string, words: readonly string[]): string[] => [
    `  ${purpose}`,
    `    ${printable(shellWords(ownCommand('check', ...words)))}`,
  ];
  const whole = without('--resume', '--failed', '--case', '--blame', ...chosen);
  if (verdict === 'pass')
    return suites.some(({ part }) => part?.kind === 'chosen')
      ? line('Before you ship, check the whole suite:', whole)
      : [];
  if (verdict !== 'block') return [];
  const isExplained = suites.some(({ causes }) => causes?.every(({ why }) => why !== 'stopped'));
  const hasCases = suites.some(({ findings }) =>
    findings.some(({ rule, cases = [] }) => cases.length > 0 || ['floor', 'suite', 'slice'].includes(rule)),
  );
  const again = whole.filter((word) => word !== '--only-changed' && word !== '--expect-better');
  return [
    ...(isExplained || suites.every((suite) => listTargets(suite).length === 0)
      ? []
      : line('Before you edit anything, find the edit that caused it:', [
          ...without('--resume', '--blame'),
          '--resume',
          '--blame',
        ])),
    ...(hasCases
      ? line('After a fix, run only the cases that held the release:', [...again, '--failed'])
      : line('After a fix, check again:', whole)),
  ];
}
