// A ranking in words, as a table and as JSON.
import type { Limit } from '../model/draw.ts';
import { choiceOf, type Figures, type NoYardstick, type Ranking, type Standing } from '../model/ranking.ts';
import type { Spend } from '../model/spend.ts';
import { dollars, milliseconds, oneLine, percent, plural, shellWords, toman } from '../text/display.ts';
import { alignColumns } from './columns.ts';
import { noteSentence } from './sentences/notes.ts';
import { describeSpend, names } from './sentences/words.ts';
import { costCell } from './totals.ts';

export interface RankReport extends Ranking {
  suite: string;
  startedAt?: string;
  commit?: string;
  spend: Spend;
  /** Why it stopped with draws left. */
  halted?: Limit['reason'];
  /** The words of the command that checks this entrant against production. */
  checkFor(name: string): string[];
}

const STATUSES = { adequate: 'adequate', worse: 'worse', undecided: 'undecided', not_needed: 'not needed' };

function points(share: number): string {
  const rounded = Number((share * 100).toFixed(1));
  return `${rounded > 0 ? '+' : ''}${rounded.toFixed(1)}`;
}

function marginOf({ within }: Ranking): string {
  return plural(Number((within * 100).toPrecision(3)), 'point');
}

function differenceCell({ difference, status }: Standing): string {
  if (!difference) return '';
  const [low, high] = difference.interval;
  const isTie = status === 'adequate' && low <= 0 && high >= 0;
  return `${points(difference.rate)} [${points(low)}, ${points(high)}]${isTie ? ' tie' : ''}`;
}

export function rankTable({ production, models, by }: Ranking): string[][] {
  const figures = (row: Figures, difference: string): string[] =>
    row.passRate === undefined
      ? Array(by === 'latency' ? 5 : 4).fill('')
      : [
          ...[percent(row.passRate), difference, costCell(row)],
          ...(by === 'latency' ? [milliseconds(row.p50LatencyMs)] : []),
          milliseconds(row.p95LatencyMs),
        ];
  const title = ({ name, place }: Standing): string => {
    const isShared = models.filter((other) => other.place === place).length > 1;
    return place === undefined ? name : `${isShared ? '=' : ''}${place}. ${name}`;
  };
  return [
    ['', 'status', 'pass rate', 'difference [95%]', 'cost of one pass', ...(by === 'latency' ? ['p50'] : []), 'p95'],
    [production.name, 'baseline', ...figures(production, '')],
    ...models.map((model) => [
      title(model),
      model.unusable ? 'cannot be used' : STATUSES[model.status],
      ...figures(model, differenceCell(model)),
    ]),
  ];
}

/** What moving to the choice would save for each thousand requests. It is negative when the choice costs more. */
function savingOf(ranking: Ranking): { usd?: number; toman?: number } {
  const saved = (field: 'costUsd' | 'costToman'): number | undefined => {
    const [before, after] = [ranking.production[field], choiceOf(ranking)?.[field]];
    return before === undefined || after === undefined ? undefined : ((before - after) * 1000) / ranking.cases;
  };
  return { usd: saved('costUsd'), toman: saved('costToman') };
}

function savingSentence(ranking: Ranking): string {
  const { usd, toman: inToman } = savingOf(ranking);
  if (usd === undefined) return 'What moving would save is unknown, because a cost is.';
  const amount = dollars(Math.abs(usd)) + (inToman === undefined ? '' : ` (${toman(Math.abs(inToman))})`);
  return `Moving would ${usd < 0 ? `cost ${amount} more` : `save ${amount}`} for each thousand requests like these cases.`;
}

function noYardstickSentence(problem: NoYardstick, { production }: Ranking): string {
  if (problem.kind === 'errors')
    return `${production.name} could not be graded on every case, so nothing was compared with it. Fix this first: ${oneLine(problem.error, 400)}`;
  return problem.kind === 'unchecked'
    ? 'No case has a check that can fail it, so any model would look adequate. Add checks, or calibrate the judge.'
    : `${production.name} fails almost every case, so any model would look adequate. Fix the suite first.`;
}

const HALTS: Record<Limit['reason'], string> = {
  calls: 'It stopped at --max-calls. Raise that, and go on with --resume.',
  cost: 'It stopped at --max-cost. Raise that, and go on with --resume.',
  unpriced: 'It stopped because a call had no cost, so --max-cost cannot be held. Use --max-calls, with --resume.',
  errors: 'It stopped because the first cases all ended in errors. Run "avalai-eval doctor" on the suite.',
};

export function rankHeadline(report: RankReport): string {
  const choice = choiceOf(report);
  const target = `within ${marginOf(report)} of ${report.production.name}`;
  if (!choice) return `NO CHOICE: no model was shown to be ${target}`;
  const best = choice.place === undefined ? 'first' : report.by === 'cost' ? 'cheapest' : 'fastest';
  return `CHOICE: ${choice.name} is the ${best} that was shown to be ${target}`;
}

/** What follows from the choice, or why there is none. */
export function rankReasons(report: RankReport): string[] {
  const choice = choiceOf(report);
  const { noYardstick, halted, models, by } = report;
  const stop = noYardstick ? noYardstickSentence(noYardstick, report) : halted && HALTS[halted];
  if (!choice) return stop ? [stop] : [];
  const tied = models.filter((model) => model !== choice && model.status === 'adequate').map(({ name }) => name);
  return [
    tied.length > 0 && `It ties on ${by} with ${names(tied)}, also adequate.`,
    savingSentence(report),
    choice.lost.length > 0 &&
      `It failed every trial of cases that ${report.production.name} passes: ${names(choice.lost)}.`,
    stop,
    'Only the total was compared, and single cases, scores and languages were not. Check them before you move:',
  ].filter((sentence) => typeof sentence === 'string');
}

export function nextCommand(report: RankReport): string | undefined {
  const choice = choiceOf(report);
  return choice && shellWords(report.checkFor(choice.name));
}

function unusableSentence({ name, unusable }: Standing, cases: number): string[] {
  if (!unusable) return [];
  const some = unusable.cases === cases ? 'any case' : `${unusable.cases} of the ${cases} cases`;
  return unusable.error === undefined
    ? [`${name} cannot be used: the suite does not run it on ${some}.`]
    : [`${name} cannot be used: it could not answer ${some}. ${oneLine(unusable.error, 400)}`];
}

export function rankNotes(report: RankReport): string[] {
  const { models, cases, by, spend, simulated, halted } = report;
  const tried = models.filter(({ passRate }) => passRate !== undefined);
  const unplaced = tried.filter(({ place }) => place === undefined).map(({ name }) => name);
  const undecided = halted ? [] : tried.filter(({ status }) => status === 'undecided').map(({ name }) => name);
  return [
    simulated && noteSentence({ kind: 'simulated' }),
    ...models.flatMap((model) => unusableSentence(model, cases)),
    unplaced.length > 0 &&
      `The ${by} of ${names(unplaced)} is unknown, so the order may be wrong.${by === 'cost' ? ' Give the provider "prices".' : ''}`,
    undecided.length > 0 && `${names(undecided)}: too near the margin to decide. A wider --within would settle it.`,
    `A pass is one run over the ${plural(cases, 'case')}. This ranking made ${describeSpend(spend)}.`,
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

function figuresJson({ costBasis, ...figures }: Figures): object {
  const { passRate = null, costUsd = null, costToman = null, p50LatencyMs = null, p95LatencyMs = null } = figures;
  const { name, trials } = figures;
  return { name, passRate, costUsd, costToman, costBasis, p50LatencyMs, p95LatencyMs, trials };
}

export function rankJson(report: RankReport): object {
  const { suite, startedAt, within, by, cases, spend, simulated } = report;
  const { usd = null, toman: inToman = null } = savingOf(report);
  return {
    version: 1,
    choice: choiceOf(report)?.name ?? null,
    ...{ suite, startedAt, within, by, cases, simulated },
    baseline: figuresJson(report.production),
    models: report.models.map((model) => ({
      ...figuresJson(model),
      status: model.status,
      place: model.place ?? null,
      difference: model.difference ?? null,
      lostCases: model.lost,
      error: unusableSentence(model, cases)[0],
    })),
    savingPerThousand: { usd, toman: inToman },
    next: nextCommand(report) ?? null,
    reasons: [rankHeadline(report), ...rankReasons(report)],
    notes: rankNotes(report),
    spend: { calls: spend.calls, usd: Number(spend.usd.toFixed(10)), unpriced: spend.unpriced || undefined },
  };
}
