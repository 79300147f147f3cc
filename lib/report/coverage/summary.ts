import { type Coverage, coverageScore } from '../../model/coverage.ts';
import { alignColumns } from '../../text/columns.ts';
import { isolate, listSome, oneLine, percent } from '../../text/display.ts';
import { loggable } from '../../text/logged.ts';
import { en } from '../languages/en/index.ts';

export function coverageHeadline(coverage: Coverage, { coverage: words } = en): string {
  const count = (status: string): number => coverage.rules.filter((rule) => rule.status === status).length;
  return words.headline(count('guarded') + count('together'), coverage.rules.length, count('undecided'));
}

export function coverageNotes(
  { rules, cases, failing, halted, simulated, spend, drafts }: Coverage,
  { coverage: words, notes } = en,
): string[] {
  const has = (status: string): boolean => rules.some((rule) => rule.status === status);
  return [
    simulated && notes.simulated({ kind: 'simulated' }),
    cases === 0 && !halted && words.noChecks,
    has('unguarded') && words.unguarded,
    has('together') && words.together,
    halted ? words.halted : has('undecided') && words.undecided,
    failing > 0 && words.failing(failing, cases),
    drafts ? words.drafts(drafts) : has('unguarded') && words.howToDraft,
    words.spend(spend),
  ].filter((note) => typeof note === 'string');
}

export function coverageJson(coverage: Coverage): object {
  const { suite, startedAt, rules, halted, simulated, drafts, spend } = coverage;
  const { calls, usd, unpriced } = spend;
  return {
    version: 1,
    score: coverageScore(coverage),
    suite,
    startedAt,
    rules,
    halted,
    simulated,
    drafts,
    spend: { calls, usd: Number(usd.toFixed(10)), unpriced: unpriced || undefined },
  };
}

export function coverageLines(coverage: Coverage, least = 0): string[] {
  const rows = coverage.rules.map(({ text, status, cases, file, line }) => [
    `  ${status}`,
    file ? `${oneLine(file, 60)}:${line}` : '',
    isolate(oneLine(text, 90)) +
      (cases.length > 0
        ? `  (${listSome(cases.map((id) => isolate(oneLine(coverage.titles.get(id) ?? id, 40))))})`
        : ''),
  ]);
  const under = coverageScore(coverage) < least ? [`That is under --min (${percent(least)}).`] : [];
  const notes = coverageNotes(coverage).map((note) => `  - ${note}`);
  return [...alignColumns(rows), '', 'Notes', ...notes, '', coverageHeadline(coverage), ...under].map((line) =>
    loggable(line),
  );
}
