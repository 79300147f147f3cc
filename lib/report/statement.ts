// The verdict in words. Every format says the same, and does its own escaping.
import type { Finding } from '../model/finding.ts';
import type { Decision, SuiteVerdict, Verdict } from '../model/verdict.ts';
import { oneLine, plural } from '../text/display.ts';
import { findingSentence } from './sentences/findings.ts';
import { noteSentence } from './sentences/notes.ts';
import { describeSpend } from './sentences/words.ts';

export const HEADLINES: Record<Decision, string> = {
  pass: 'PASS: safe to ship, as far as this suite can tell',
  block: 'BLOCK: do not ship',
  inconclusive: 'INCONCLUSIVE: not shown to be safe',
  invalid: 'INVALID: these results cannot support a verdict',
};

export interface StatedFinding {
  finding: Finding;
  suite: string;
  message: string;
}

function caseCount({ columns }: SuiteVerdict): string {
  return plural(new Set(columns.flatMap(({ cases }) => cases.map(({ id }) => id))).size, 'case');
}

function passSentence(suite: SuiteVerdict): string {
  const { accepted, notes } = suite;
  const regressions = notes.some(({ kind }) => kind === 'no_baseline')
    ? `There was no baseline for ${caseCount(suite)}`
    : `${accepted > 0 ? 'No other' : 'No'} regression in ${caseCount(suite)}`;
  const tradeOffs =
    accepted > 0 ? `${plural(accepted, 'trade-off')} ${accepted === 1 ? 'was' : 'were'} accepted by an approval. ` : '';
  return `${tradeOffs}${regressions}, and no policy limit is broken.`;
}

/** Among several suites, a sentence starts with the name of its own. */
function prefixOf({ suites }: Verdict, { name }: SuiteVerdict): string {
  return suites.length > 1 ? `[${oneLine(name, 80)}] ` : '';
}

/** The worst first, whichever suite it is in. */
export function statedFindings(verdict: Verdict): StatedFinding[] {
  const all = verdict.suites.flatMap((suite) =>
    suite.findings.map((finding) => {
      const column = finding.column ? `[${finding.column}] ` : '';
      return { finding, suite: suite.name, message: prefixOf(verdict, suite) + column + findingSentence(finding) };
    }),
  );
  return ['invalid', 'block', 'inconclusive'].flatMap((effect) =>
    all.filter(({ finding }) => finding.effect === effect),
  );
}

export function reasonsOf(verdict: Verdict): string[] {
  if (verdict.verdict !== 'pass') return statedFindings(verdict).map(({ message }) => message);
  return verdict.suites.map((suite) => prefixOf(verdict, suite) + passSentence(suite));
}

export function notesOf(verdict: Verdict): string[] {
  const sentences = verdict.suites.flatMap((suite) =>
    suite.notes.map((note) => ({
      note,
      text: (note.kind === 'simulated' ? '' : prefixOf(verdict, suite)) + noteSentence(note),
    })),
  );
  const simulatedFirst = sentences.toSorted(
    (a, b) => Number(b.note.kind === 'simulated') - Number(a.note.kind === 'simulated'),
  );
  const total = verdict.suites.length > 1 ? [`All suites together made ${describeSpend(verdict.spend)}.`] : [];
  return [...new Set(simulatedFirst.map(({ text }) => text)), ...total];
}

/** A row for each suite, when there are several. */
export function suiteTable({ suites }: Verdict): string[][] | undefined {
  const rows = suites.map((suite) => [
    suite.name,
    suite.verdict,
    caseCount(suite),
    plural(suite.findings.length, 'finding'),
  ]);
  return suites.length > 1 ? [['suite', 'verdict', 'size', 'found'], ...rows] : undefined;
}
