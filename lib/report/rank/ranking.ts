// A ranking in words, as a table and as JSON.
import { type CaseResult, caseTitle } from '../../model/comparison.ts';
import type { EarlyStop } from '../../model/draw.ts';
import { chosenEntrant, type EntrantFigures, type Ranking, type Standing } from '../../model/ranking.ts';
import type { Spend } from '../../model/spend.ts';
import { alignColumns } from '../../text/columns.ts';
import { shellWords } from '../../text/display.ts';
import { en } from '../languages/en/index.ts';
import type { Language } from '../languages/index.ts';
import { noteSentence } from '../verdict/statement.ts';
import { costCell } from '../verdict/totals.ts';

export interface RankReport extends Ranking {
  suite: string;
  startedAt?: string;
  commit?: string;
  spend: Spend;
  /** Why it stopped with draws left. */
  halted?: EarlyStop['reason'];
  /** The words of the command that checks this entrant against production. */
  checkFor(name: string): string[];
}

function differenceCell({ difference, status }: Standing, { format, rank }: Language): string {
  if (!difference) return '';
  const [low, high] = difference.interval;
  return format.difference(difference) + (status === 'adequate' && low <= 0 && high >= 0 ? ` ${rank.tie}` : '');
}

export function rankTable({ production, models, by }: Ranking, language = en): string[][] {
  const { format, page, rank: words } = language;
  const times = by === 'latency' ? (['p50', 'p95'] as const) : (['p95'] as const);
  const figures = (row: EntrantFigures, difference: string): string[] =>
    [
      format.percent(row.passRate),
      difference,
      costCell(row, language),
      ...times.map((time) => format.milliseconds(row[`${time}LatencyMs`])),
    ].map((cell) => (row.passRate === undefined ? '' : cell));
  const title = ({ name, place }: Standing): string => {
    const isShared = models.filter((other) => other.place === place).length > 1;
    return (place === undefined ? '' : `${isShared ? '=' : ''}${format.number(place)}. `) + format.name(name);
  };
  return [
    [
      words.model,
      words.status,
      page.passRate,
      words.difference,
      page.costOfOnePass,
      ...times.map((time) => page[time]),
    ],
    [productionName({ production }), words.statuses.baseline, ...figures(production, '')],
    ...models.map((model) => [
      title(model),
      words.statuses[model.unusable ? 'unusable' : model.status],
      ...figures(model, differenceCell(model, language)),
    ]),
  ];
}

/** What moving to the choice would save for each thousand requests. It is negative when the choice costs more. */
function computeSaving(ranking: Ranking): { usd?: number; toman?: number } {
  const saved = (field: 'costUsd' | 'costToman'): number | undefined => {
    const [before, after] = [ranking.production[field], chosenEntrant(ranking)?.[field]];
    return before === undefined || after === undefined ? undefined : ((before - after) * 1000) / ranking.cases;
  };
  return { usd: saved('costUsd'), toman: saved('costToman') };
}

function savingSentence(ranking: Ranking, { format, rank: words }: Language): string {
  const { usd, toman } = computeSaving(ranking);
  return usd === undefined
    ? words.unknownSaving
    : words.saving(format.money(Math.abs(usd), toman && Math.abs(toman)), usd < 0);
}

function savedTime(ranking: Ranking): number | undefined {
  const [before, after] = [ranking.production.p50LatencyMs, chosenEntrant(ranking)?.p50LatencyMs];
  return before === undefined || after === undefined ? undefined : before - after;
}

export function productionName({ production: { name, model } }: Pick<Ranking, 'production'>): string {
  return model && model !== name ? `${name} (${model})` : name;
}

/** It is inside the margin, and surely under production all the same. */
export function isMeasurablyWorse({ difference }: Standing): boolean {
  return Number(difference?.interval[1]) < 0;
}

/** Every other model was ruled out, so more trials would change nothing. */
export function advisesToStay({ models, noYardstick }: Ranking): boolean {
  return (
    !noYardstick && models.every(({ status }) => status === 'worse' || status === 'blocked' || status === 'no_gain')
  );
}

export function rankHeadline(ranking: Ranking, { rank: words } = en): string {
  const { within, by } = ranking;
  const [choice, points, production] = [
    chosenEntrant(ranking),
    Number((within * 100).toPrecision(3)),
    productionName(ranking),
  ];
  if (!choice) return advisesToStay(ranking) ? words.stay(by, production) : words.noChoice(points, production);
  const isPlaced =
    choice.place !== undefined && ranking.production[by === 'cost' ? 'costUsd' : 'p50LatencyMs'] !== undefined;
  return (
    words.choice(choice.name, isPlaced ? by : undefined, points, production) +
    (isMeasurablyWorse(choice) ? words.butWorse : '')
  );
}

function blockedSentences({ models }: Ranking, language: Language): string[] {
  const mention = (result: CaseResult): string => language.format.name(caseTitle(result));
  return models.flatMap(({ name, status, findings = [] }) =>
    status === 'blocked'
      ? language.rank.blocked(name, findings.map((finding) => language.findingSentence(finding, mention)).join(' '))
      : [],
  );
}

/** What follows from the choice, or why there is none. */
export function rankReasons(report: RankReport, language = en): string[] {
  const [words, choice] = [language.rank, chosenEntrant(report)];
  const { noYardstick, halted, models, by, production } = report;
  const stop = noYardstick ? words.noYardstick(noYardstick, production.name) : halted && words.halted(halted);
  const blocked = blockedSentences(report, language);
  if (!choice) return [...blocked, ...(stop ? [stop] : [])];
  const tied = models.filter((model) => model !== choice && model.status === 'adequate').map(({ name }) => name);
  const time = by === 'latency' ? savedTime(report) : undefined;
  return [
    tied.length > 0 && words.ties(by, tied),
    time !== undefined && words.timeSaved(language.format.milliseconds(time)),
    savingSentence(report, language),
    ...blocked,
    stop,
    words.checkNext,
  ].filter((sentence) => typeof sentence === 'string');
}

export function nextCommand(report: RankReport): string | undefined {
  const choice = chosenEntrant(report);
  return choice && shellWords(report.checkFor(choice.name));
}

export function rankNotes({ models, cases, by, spend, simulated, halted }: RankReport, language = en): string[] {
  const words = language.rank;
  const tried = models.filter(({ passRate }) => passRate !== undefined);
  const unplaced = tried.filter(({ place }) => place === undefined).map(({ name }) => name);
  const undecided = halted ? [] : tried.filter(({ status }) => status === 'undecided').map(({ name }) => name);
  return [
    simulated && noteSentence({ kind: 'simulated' }, language),
    ...models.map(({ name, unusable }) => unusable && words.unusable(name, unusable, cases)),
    unplaced.length > 0 && words.unplaced(by, unplaced),
    undecided.length > 0 && words.undecided(undecided),
    words.made(cases, spend),
  ].filter((sentence) => typeof sentence === 'string');
}

export function rankLines(report: RankReport): string[] {
  const command = nextCommand(report);
  return [
    ...alignColumns(rankTable(report)),
    '',
    ...rankNotes(report),
    '',
    rankHeadline(report),
    ...rankReasons(report).map((reason) => `  - ${reason}`),
    ...(command ? [`      ${command}`] : []),
  ];
}

function figuresJson({ costBasis, ...figures }: EntrantFigures): object {
  const { passRate = null, costUsd = null, costToman = null, p50LatencyMs = null, p95LatencyMs = null } = figures;
  const { name, model, trials } = figures;
  return { name, model, passRate, costUsd, costToman, costBasis, p50LatencyMs, p95LatencyMs, trials };
}

export function rankJson(report: RankReport): object {
  const { suite, startedAt, within, by, cases, spend, simulated } = report;
  const { usd = null, toman: inToman = null } = computeSaving(report);
  return {
    version: 1,
    choice: chosenEntrant(report)?.name ?? null,
    ...{ suite, startedAt, within, by, cases, simulated },
    baseline: figuresJson(report.production),
    models: report.models.map((model) => ({
      ...figuresJson(model),
      status: model.status,
      place: model.place ?? null,
      difference: model.difference ?? null,
      lostCases: (model.findings ?? []).flatMap((finding) =>
        finding.rule === 'case' ? (finding.cases ?? []).map(caseTitle) : [],
      ),
      error: model.unusable && en.rank.unusable(model.name, model.unusable, cases),
    })),
    savingPerThousand: { usd, toman: inToman },
    savedMs: savedTime(report) ?? null,
    next: nextCommand(report) ?? null,
    reasons: [rankHeadline(report), ...rankReasons(report)],
    notes: rankNotes(report),
    spend: { calls: spend.calls, usd: Number(spend.usd.toFixed(10)), unpriced: spend.unpriced || undefined },
  };
}
