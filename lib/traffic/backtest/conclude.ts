// From what was resent to the verdict. `same` needs the sample to stand for the logs.
import type { Backtest } from '../../model/backtest.ts';
import type { Halt } from '../../model/draw.ts';
import { quantile, sum, sumKnown } from '../../stats/summary.ts';
import { mineWords } from '../mine-command.ts';
import type { Aspect } from './aspects.ts';
import type { Drawn } from './draws.ts';
import type { Resending } from './resending.ts';
import type { Comparison } from './rule.ts';
import type { Sample, Sampled, SampleOptions } from './sample.ts';
import { groupChanges, tallyAspect } from './tally.ts';

interface Evidence {
  sample: Sample;
  requests: readonly Sampled[];
  aspects: readonly Aspect[];
  comparison: Comparison;
  resending: Resending;
  halt?: Halt;
}

function isMostlySkipped(
  { calls, skipped: { untouched = 0, ...others }, unread }: Sample,
  { refused, resent }: Resending,
): boolean {
  const broken = (unread.damaged?.count ?? 0) + (unread.unknown?.count ?? 0);
  const usable = calls - untouched - sum(Object.values(others));
  // Those that production refused stand for as large a share of the ones that were not sent.
  return (usable * resent.length) / Math.max(1, resent.length + refused) < (calls - untouched + broken) / 2;
}

export function conclude(
  { sample, requests, aspects: asked, comparison, resending, halt }: Evidence,
  options: Pick<SampleOptions, 'logs' | 'map'> & { model?: string; within: number },
): Omit<Backtest, 'spend'> {
  const { resent, refused, hasFreeText } = resending;
  const aspects = asked.map(({ name }) => tallyAspect(resent, name, comparison));
  const found = comparison.verdict();
  const holds: [Backtest['doubts'][number], boolean][] = [
    ['mostly_skipped', resent.length + refused > 0 && isMostlySkipped(sample, resending)],
    ['tools_unknown', sample.skipped.no_tools !== undefined],
    ['free_text', hasFreeText],
    [
      'too_few',
      !halt && aspects.some(({ name, status }) => status === 'undecided' && !(name === 'text' && hasFreeText)),
    ],
  ];
  const doubts = found === 'changed' ? [] : holds.flatMap(([doubt, isSo]) => (isSo ? doubt : []));
  const answered = resent.filter(({ drawn }) => !drawn.some(({ failed }) => failed));
  const bySide = (figure: (drawn: Drawn[]) => number | undefined): Backtest['costUsd'] => ({
    baseline: figure(answered.flatMap(({ drawn }) => drawn.slice(0, 1))),
    candidate: figure(answered.flatMap(({ drawn }) => drawn.slice(1))),
  });
  const models = [...new Set(requests.map(({ model }) => model))];
  return {
    verdict: doubts.length > 0 ? 'undecided' : found,
    models: { baseline: models, candidate: options.model === undefined ? models : [options.model] },
    within: options.within,
    calls: sample.calls,
    sampled: requests.length,
    sent: resent.length + refused,
    aspects,
    changes: aspects
      .flatMap((aspect) => groupChanges(resent, aspect))
      .map(({ ids, ...group }) => ({ ...group, mine: [...mineWords(options, ids), '--draft'] }))
      .sort((a, b) => Number(b.confirmed) - Number(a.confirmed) || b.count - a.count),
    skipped: { ...sample.skipped, ...(refused > 0 && { refused }) },
    unread: sample.unread,
    doubts,
    halted: found === 'undecided' ? halt?.reason : undefined,
    costUsd: bySide((drawn) => {
      const total = drawn.length > 0 ? sumKnown(drawn.map(({ usd }) => usd)) : undefined;
      return total && total / drawn.length;
    }),
    latencyMs: bySide((drawn) =>
      quantile(
        drawn.flatMap(({ latencyMs }) => latencyMs ?? []),
        0.5,
      ),
    ),
    simulated: resent.some(({ drawn }) => drawn.some(({ simulated }) => simulated)),
  };
}
