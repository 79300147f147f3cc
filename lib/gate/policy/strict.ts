import type { ColumnPair } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import type { Policy } from '../../model/policy.ts';
import { mean, SLACK } from '../../stats/summary.ts';
import { comparable, looksWorse } from '../compare.ts';
import { passSeries } from '../drawing/fixed.ts';
import { plainFloor } from '../drawing/floor.ts';
import { fallIn } from '../measures.ts';
import { about } from './cases.ts';

function plainFalls(column: ColumnPair, policy: Policy): Finding[] {
  const open = column.cases.filter((result) => !result.approval);
  const worse = open.filter((result) => result.change === 'worse' || looksWorse(result));
  const passes = passSeries({ ...column, cases: comparable(open) });
  const common = { kind: 'strict', effect: 'block', column: column.name } as const;
  const total = (): Finding => ({
    ...common,
    rule: 'suite',
    measure: { kind: 'pass' },
    fall: fallIn(passes),
    remedy: 'read_trials',
  });
  return [
    ...about(worse, { ...common, rule: 'case' }),
    ...(mean(passes.map(({ fall }) => fall)) > SLACK ? [total()] : []),
    ...plainFloor(column, policy),
  ];
}

/** The strict policy: whatever looks worse blocks, with no allowance for noise. */
export function strictly(findings: readonly Finding[], columns: readonly ColumnPair[], policy: Policy): Finding[] {
  const isRestated = (finding: Finding): boolean =>
    finding.rule === 'floor' ||
    (finding.rule !== 'slice' && 'measure' in finding && finding.measure.kind === 'pass' && finding.kind !== 'edited');
  const others = findings.filter((finding) => !isRestated(finding));
  return [
    ...columns.flatMap((column) => plainFalls(column, policy)),
    ...others.map((finding) => ({ ...finding, effect: 'block' as const })),
  ];
}
