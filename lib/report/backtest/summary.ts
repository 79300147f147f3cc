// A backtest in words, for the terminal and the page, and as JSON.
import type { Backtest, ChangeGroup, Obstacle } from '../../model/backtest.ts';
import { alignColumns } from '../../text/columns.ts';
import { isolate, oneLine, quote, shellWords } from '../../text/display.ts';
import { en } from '../languages/en/index.ts';
import type { Language } from '../languages/index.ts';
import { skipSentences } from '../monitor/monitoring.ts';

/** What fits a terminal's screen. */
const GROUPS_PRINTED = 5;

export function describeSkips(
  { skipped, unread }: Pick<Backtest, 'skipped' | 'unread'>,
  language: Language = en,
): string[] {
  const counts = Object.entries(skipped) as [Obstacle, number][];
  return [
    ...counts.map(([obstacle, count]) => language.backtest.skipped(obstacle, count)),
    ...skipSentences(unread, language),
  ];
}

export function backtestReasons(
  { verdict, doubts, halted, within }: Backtest,
  { backtest: words }: Language,
): string[] {
  if (verdict !== 'undecided') return [verdict === 'same' ? words.margin(within) : words.notWorse];
  return [
    ...(halted ? [halted === 'unpriced' ? words.unpriced : words.halted] : []),
    ...doubts.map((doubt) => words.doubts[doubt]),
  ];
}

export function backtestNotes(backtest: Backtest, language: Language): string[] {
  const { backtest: words, format } = language;
  const { sent, sampled, calls, costUsd, latencyMs, spend } = backtest;
  return [
    ...(costUsd.baseline === undefined
      ? []
      : [words.cost(format.dollars(costUsd.baseline), format.dollars(costUsd.candidate))]),
    ...(latencyMs.baseline === undefined
      ? []
      : [words.latency(format.milliseconds(latencyMs.baseline), format.milliseconds(latencyMs.candidate))]),
    words.size(sent, sampled, calls),
    ...describeSkips(backtest, language),
    language.coverage.spend(spend),
  ];
}

/** An aspect that applied to no request has no row. */
export function aspectRows({ aspects }: Backtest, { backtest: words, format }: Language): string[][] {
  return aspects
    .filter(({ selfAgreement, status }) => selfAgreement !== null || status !== 'same')
    .map(({ name, status, category, selfAgreement, agreement }) => [
      format.name(name),
      [words.statuses[status], category && words.inCategory(category)].filter(Boolean).join(' '),
      ...[selfAgreement, agreement].map((share) => format.percent(share ?? undefined)),
    ]);
}

export function groupTitle({ aspect, from, to }: ChangeGroup): string {
  const [name, before, after] = [aspect, from, to].map((text) => isolate(oneLine(text, 80)));
  return `${name}: ${before} → ${after}`;
}

export function backtestLines(backtest: Backtest): string[] {
  const { backtest: words } = en;
  const { verdict, changes, simulated } = backtest;
  const shown = changes.filter(({ confirmed }) => confirmed || verdict !== 'changed').slice(0, GROUPS_PRINTED);
  return [
    ...alignColumns([words.columns, ...aspectRows(backtest, en)]),
    '',
    ...(simulated ? [en.notes.simulated({ kind: 'simulated' })] : []),
    ...backtestNotes(backtest, en),
    '',
    words.headlines[verdict],
    ...shown.flatMap((group) => [
      `  - ${groupTitle(group)}, ${words.times(group.count, group.confirmed)}`,
      ...group.examples.slice(0, 1).map(({ question }) => `      ${quote(question, 100)}`),
      ...(group.confirmed ? [`      ${shellWords(group.mine)}`] : []),
    ]),
    ...(changes.length > shown.length ? [`  - ${words.moreGroups(changes.length - shown.length)}`] : []),
    ...backtestReasons(backtest, en).map((reason) => `  - ${reason}`),
  ];
}

export function backtestJson(backtest: Backtest): object {
  const { verdict, changes, spend, ...rest } = backtest;
  return {
    version: 1,
    verdict,
    reasons: backtestReasons(backtest, en),
    ...rest,
    changes: changes.map((group) => ({ ...group, mine: shellWords(group.mine) })),
    spend: { calls: spend.calls, usd: Number(spend.usd.toFixed(10)), unpriced: spend.unpriced || undefined },
  };
}
