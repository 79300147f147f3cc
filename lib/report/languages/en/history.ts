import type { CaseState, Decline, HistoryNote, SetupMark } from '../../../model/history.ts';
import { oneLine, plural } from '../../../text/display.ts';
import { name, names } from './format.ts';
import { measureName } from './regressions.ts';

const states: Record<CaseState | 'thin' | 'ungraded', string> = {
  ungraded: 'not graded',
  broken: 'broken',
  failing: 'always failing',
  flaky: 'flaky',
  fixed: 'fixed',
  steady: 'steady',
  thin: 'passing on few trials',
};

const marks: Record<SetupMark['kind'], string> = {
  model: 'model',
  served_model: 'served model',
  prompt: 'prompt',
  setup: 'setup',
  commit: 'commit',
};

const counted: Record<Exclude<HistoryNote['kind'], 'skipped' | 'simulated'>, (count: number) => string> = {
  undated: (count) => `No date is recorded in ${plural(count, 'run')}, so the file's own time gives the order.`,
  repeated: (count) => `${plural(count, 'file')} repeated a run, which counts once.`,
  cached: (count) =>
    `Promptfoo's cache gave answers in ${plural(count, 'run')}. Those are no new evidence: run with --no-cache.`,
};

/** Each `run` is written out already, by the function of that name. */
export const history = {
  states,
  marks,
  counted,
  headline: (runs: number, counts: string): string => `History of ${plural(runs, 'run')}: ${counts}`,
  oneRun: 'History: one run of a suite is too few to tell a steady case from a flaky one',
  run: (number: number, when?: string): string => `run ${number}${when ? ` (${when})` : ''}`,
  columns: {
    run: 'run',
    date: 'date',
    commit: 'commit',
    cases: 'cases',
    errors: 'errors',
    cost: 'cost of a trial',
    changed: 'what changed',
    case: 'case',
    state: 'state',
    passed: 'passed',
    runs: 'runs',
  },
  score: (metric: string): string => `${name(metric)} score`,
  change: (what: string, before: string, after: string): string => `${what} ${name(before)} → ${name(after)}`,
  tally: (passes: number, trials: number): string => `${passes}/${trials}`,
  since: (state: CaseState, run: string): string => `${state === 'fixed' ? 'fixed' : 'broke'} at ${run}`,
  unconfirmed: 'not confirmed',
  lastSeen: (run: string): string => `last seen in ${run}`,
  onlyErrors: 'only errors in its last run',
  edited: (run: string): string => `edited at ${run}`,
  replaced: 'an earlier version',
  broke: (ids: readonly string[], run: string, changed: string): string =>
    `${plural(ids.length, 'case')} broke at ${run}: ${names(ids)}.${changed && ` What changed there: ${changed}.`}`,
  perhapsBroke: (ids: readonly string[], run: string, changed: string): string =>
    `${plural(ids.length, 'case')} began to fail at ${run}, in too few trials to rule out luck: ${names(ids)}.${changed && ` What changed there: ${changed}.`}`,
  fall: ({ kind, measure, size }: Decline, from: string, to: string): string => {
    const amount = measure.kind === 'score' ? size.toFixed(2) : plural(Math.round(size * 100), 'point');
    return kind === 'slide'
      ? `A slow slide: ${measureName(measure)} fell by about ${amount} on the same cases, from ${from} to ${to}.`
      : `A drop: ${measureName(measure)} fell by about ${amount} on the same cases at ${from}, and has not come back.`;
  },
  served: ({ model, before, after }: SetupMark & { kind: 'served_model' }, run: string): string =>
    `The served model changed at ${run}: the suite still asks for ${name(model)}, and got ${name(after)} in place of ${name(before)}.`,
  flakiest: (id: string, tally: string): string => `The flakiest case is ${name(id)}, which passed ${tally}.`,
  errored: (ids: readonly string[]): string =>
    `The last run of ${plural(ids.length, 'case')} gave only errors, so today's result is unknown: ${names(ids)}.`,
  thin: (cases: number, trials: number): string =>
    `Steady or always failing on fewer than ${trials} trials: ${plural(cases, 'case')}. A flaky case can look so by luck.`,
  tooShort: (runs: number): string => `A slow slide cannot be seen in fewer than ${runs} runs.`,
  otherCases:
    'The runs do not all have the same cases, so the totals may move for that reason alone. States and falls compare each case with itself.',
  skipped: (reason: string): string => `Left out: ${oneLine(reason, 300)}`,
  trends: 'Trends',
  trendsKey:
    'The runs are numbered from the oldest. A band is the 95% interval over cases. A dashed line marks a change, which the table of runs names.',
  latency: (which: string): string => `${which} latency (ms)`,
  usd: (amount: number): string => `$${Number(amount.toPrecision(3))}`,
  toman: (amount: number): string => `${Number(amount.toPrecision(3))} toman`,
  grid: 'Cases by runs',
  legend: { pass: 'passed', fail: 'failed', mixed: 'some trials failed', error: 'only errors', absent: 'not run' },
  otherRows: (count: number): string => `Steady cases and earlier versions (${count})`,
  allRuns: (count: number): string => `Table of runs (${count})`,
  more: (count: number): string => `${count} more are in history.json.`,
};
