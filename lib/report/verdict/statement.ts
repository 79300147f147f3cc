// The verdict in words. Every format says the same, and does its own escaping.

import { caseTitle } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import type { Note } from '../../model/note.ts';
import type { Gain, SuiteVerdict, Verdict } from '../../model/verdict.ts';
import { sum } from '../../stats/summary.ts';
import type { Mention } from '../languages/en/format.ts';
import { en } from '../languages/en/index.ts';
import type { Language } from '../languages/index.ts';
import { allCases } from './cases.ts';

export interface StatedFinding {
  finding: Finding;
  suite: string;
  message: string;
}

function caseCount({ columns }: SuiteVerdict): number {
  return new Set(columns.flatMap(({ cases }) => cases.flatMap(({ id, unchecked }) => (unchecked ? [] : id)))).size;
}

/** Among several suites, a sentence starts with the name of its own. */
function suitePrefix({ suites }: Verdict, { name }: SuiteVerdict, { format }: Language): string {
  return suites.length > 1 ? `[${format.name(name)}] ` : '';
}

/** The worst first, whichever suite it is in. */
export function statedFindings(
  verdict: Verdict,
  language = en,
  mention: Mention = (result) => language.format.name(caseTitle(result)),
): StatedFinding[] {
  const all = verdict.suites.flatMap((suite) =>
    suite.findings.map((finding) => {
      const place =
        suitePrefix(verdict, suite, language) + (finding.column ? `[${language.format.name(finding.column)}] ` : '');
      return { finding, suite: suite.name, message: place + language.findingSentence(finding, mention) };
    }),
  );
  return ['invalid', 'block', 'inconclusive'].flatMap((effect) =>
    all.filter(({ finding }) => finding.effect === effect),
  );
}

/** A case may be added before its fix, so its failure holds nothing up. But nobody should miss it. */
function addedFailingCount({ notes, columns }: SuiteVerdict): number {
  if (notes.some(({ kind }) => kind === 'no_baseline')) return 0;
  const added = columns.flatMap(({ cases }) => cases).filter(({ change }) => change === 'added');
  return new Set(added.filter(({ candidate }) => candidate.trials > 0 && candidate.passes === 0).map(({ id }) => id))
    .size;
}

/** How many cases a person chose, when that is not all of them. */
export function chosenPart({ suites }: Verdict): { cases: number; of: number } | undefined {
  if (!suites.some(({ part }) => part?.kind === 'chosen')) return undefined;
  return { cases: sum(suites.map(caseCount)), of: sum(suites.map((suite) => suite.part?.of ?? caseCount(suite))) };
}

/** Of several suites, the first with a confirmed gain speaks for all. */
export function mainGain({ suites }: Verdict): Gain | undefined {
  const gains = suites.flatMap(({ gain }) => gain ?? []);
  return gains.find(({ status }) => status === 'confirmed') ?? gains[0];
}

export function stateHeadline(whole: Verdict, { verdict: words } = en): string {
  const { verdict, suites } = whole;
  const findings = suites.flatMap((suite) => suite.findings);
  if (findings.length > 0 && findings.every(({ rule }) => rule === 'gain')) return words.noGain;
  if (verdict !== 'pass') return words.headlines[verdict];
  const [part, gain, added] = [chosenPart(whole), mainGain(whole), sum(suites.map(addedFailingCount))];
  const cases = allCases({ suites });
  const failing = cases.filter(({ candidate }) => candidate.trials > 0 && candidate.passes === 0).length;
  return [
    part ? words.ofPart(part.cases, part.of) : words.headlines.pass,
    gain?.status === 'confirmed' ? words.better(gain) : [],
    part && failing > 0 ? words.stillFailing(failing) : added > 0 ? words.addedFailing(added) : [],
  ]
    .flat()
    .join('. ');
}

export function stateReasons(verdict: Verdict, language = en, mention?: Mention): string[] {
  if (verdict.verdict !== 'pass') return statedFindings(verdict, language, mention).map(({ message }) => message);
  return verdict.suites.map((suite) => {
    const hadBaseline = !suite.notes.some(({ kind }) => kind === 'no_baseline');
    const { passed, addedFailing, skipped } = language.verdict;
    const { part, accepted } = suite;
    const sentence = [
      part?.kind === 'changed' && part.cases === 0 ? [] : passed({ cases: caseCount(suite), accepted, hadBaseline }),
      part?.kind === 'changed' ? skipped(part.of - part.cases) : [],
    ]
      .flat()
      .join(' ');
    const failing = addedFailingCount(suite);
    return suitePrefix(verdict, suite, language) + sentence + (failing > 0 ? ` ${addedFailing(failing)}.` : '');
  });
}

export function noteSentence(note: Note, { notes }: Language): string {
  // A later release may have stored a kind of note that this one does not know.
  const sentence = notes[note.kind] as ((note: Note) => string) | undefined;
  return sentence?.(note) ?? JSON.stringify(note);
}

export function isSimulated({ suites }: Verdict): boolean {
  return suites.some(({ notes }) => notes.some(({ kind }) => kind === 'simulated'));
}

/** The note that says that a verdict is simulated is always the first. */
export function stateNotes(verdict: Verdict, language = en): string[] {
  const sentences = verdict.suites.flatMap((suite) =>
    suite.notes
      .filter(({ kind }) => kind !== 'simulated')
      .map((note) => suitePrefix(verdict, suite, language) + noteSentence(note, language)),
  );
  return [
    ...(isSimulated(verdict) ? [noteSentence({ kind: 'simulated' }, language)] : []),
    ...new Set(sentences),
    ...(verdict.suites.length > 1 ? [language.verdict.allSuitesMade(verdict.spend)] : []),
  ];
}

/** A row for each suite, when there are several. */
export function suiteTable({ suites }: Verdict, { verdict: words } = en): string[][] | undefined {
  const rows = suites.map((suite) => [
    suite.name,
    words.decisions[suite.verdict],
    words.caseCount(caseCount(suite)),
    words.findingCount(suite.findings.length),
  ]);
  return suites.length > 1 ? [words.suiteTable, ...rows] : undefined;
}
