// A history in words. The terminal, the page and the JSON all say the same.
import { toList } from '../../core/json.ts';
import { FEWEST_RUNS } from '../../gate/history/falls.ts';
import {
  CASE_STATES,
  type CaseLine,
  currentCases,
  endsInErrors,
  type History,
  type Point,
  type SetupMark,
  type Track,
} from '../../model/history.ts';
import { sum } from '../../stats/summary.ts';
import { en } from '../languages/en/index.ts';
import type { Language } from '../languages/index.ts';
import { noteSentence } from '../verdict/statement.ts';

/** A case that passes seven times in ten still passes this many trials in a row 3% of the time. */
const ENOUGH_TRIALS = 10;
/** A folder may hold any number of files that are no run. The JSON names them all. */
const MOST_SKIPPED = 5;
const COMMIT_LENGTH = 10;

/** A run's number, counted from 1, with its date and commit. */
export function runName({ runs }: History, run: number, { format, history: words, page }: Language): string {
  const { startedAt = 0, commit, release } = runs[run] ?? {};
  return words.run(
    run + 1,
    format.list([
      ...(release ? [format.name(release)] : []),
      format.date(startedAt),
      ...(commit ? [page.commit(commit)] : []),
    ]),
  );
}

export function trackName({ suite, column }: Track, { format } = en): string {
  return [suite, column].flatMap((part) => (part ? format.name(part) : [])).join(' · ');
}

/** What changed at this run, but for the commit, which stands beside the run. */
export function changesAt({ marks }: Track, run: number, { format, history: words }: Language): string {
  const describe = (mark: SetupMark): string =>
    'after' in mark ? words.change(words.marks[mark.kind], mark.before, mark.after) : words.marks[mark.kind];
  return format.list(marks.filter((mark) => mark.run === run && mark.kind !== 'commit').map(describe));
}

/** A case's state, with all that limits how far it can be trusted. */
export function describeState(line: CaseLine, track: Track, history: History, language: Language): string {
  const { format, history: words } = language;
  const { state, since, confirmed, visits, replaced, edited } = line;
  const [first = 0, last = 0] = [visits[0]?.run, visits.at(-1)?.run];
  const parts = [
    state && since !== undefined
      ? words.since(state, runName(history, since, language))
      : words.states[state ?? 'ungraded'],
    (confirmed === false || isThin(line)) && words.unconfirmed,
    state && endsInErrors(line) && words.onlyErrors,
    edited && words.edited(words.run(first + 1)),
    replaced ? words.replaced : last !== track.points.at(-1)?.run && words.lastSeen(words.run(last + 1)),
  ];
  return format.list(parts.filter((part) => typeof part === 'string'));
}

export function needsALook(line: CaseLine): boolean {
  return !line.replaced && (line.state !== 'steady' || endsInErrors(line));
}

/** How many cases are in each state. A case is counted as steady only on enough trials, the latest among them. */
export function stateCounts(tracks: readonly Track[], { format, history: words } = en): string {
  const stateToday = (line: CaseLine): keyof typeof words.states => {
    if (line.state !== 'steady') return line.state ?? 'ungraded';
    return endsInErrors(line) ? 'ungraded' : isThin(line) ? 'thin' : 'steady';
  };
  const byState = Object.groupBy(tracks.flatMap(currentCases), stateToday);
  return format.list(
    ([...CASE_STATES, 'thin', 'ungraded'] as const).flatMap((state) =>
      byState[state] ? `${format.number(byState[state].length)} ${words.states[state]}` : [],
    ),
  );
}

export function historyHeadline({ runs, tracks }: History, language = en): string {
  return tracks.every(({ points }) => points.length === 1)
    ? language.history.oneRun
    : language.history.headline(runs.length, stateCounts(tracks, language));
}

/** What a reader should act on. */
export function historyReasons(history: History, language = en): string[] {
  const words = language.history;
  const at = (run: number): string => runName(history, run, language);
  const trackReasons = (track: Track): string[] => {
    const cases = currentCases(track);
    const titles = (lines: readonly CaseLine[]): string[] => lines.map(({ title, id }) => title ?? id);
    const changedThere = (run: number): string =>
      language.format.list(
        [changesAt(track, run, language), language.format.names(history.runs[run]?.changedFiles ?? [])].filter(Boolean),
      );
    const breaks = (confirmed: boolean): string[] => {
      const broken = cases.filter((line) => line.state === 'broken' && line.confirmed === confirmed);
      return [...Map.groupBy(broken, ({ since = 0 }) => since)].map(([run, same]) =>
        words[confirmed ? 'broke' : 'perhapsBroke'](titles(same), at(run), changedThere(run)),
      );
    };
    const errored = cases.filter(endsInErrors);
    return [
      ...breaks(true),
      ...track.falls.map((fall) => words.fall(fall, at(fall.from), at(fall.to))),
      ...breaks(false),
      ...track.marks.flatMap((mark) => (mark.kind === 'served_model' ? words.served(mark, at(mark.run)) : [])),
      ...(errored.length > 0 ? [words.errored(titles(errored))] : []),
    ];
  };
  const reasons = history.tracks.flatMap((track) =>
    trackReasons(track).map((text) => (history.tracks.length > 1 ? `[${trackName(track, language)}] ${text}` : text)),
  );
  return [...reasons, ...toList(flakiestSentence(history, language))];
}

/** The flaky case that is nearest to the toss of a coin. */
function flakiestSentence({ tracks }: History, { history: words }: Language): string | undefined {
  const doubt = ({ passes, trials }: CaseLine): number => Math.min(passes, trials - passes) / trials;
  const [line] = tracks
    .flatMap(currentCases)
    .filter(({ state }) => state === 'flaky')
    .sort((a, b) => doubt(b) - doubt(a));
  return line && words.flakiest(line.title ?? line.id, words.tally(line.passes, line.trials));
}

/** Its one result rests on so few trials that it may be luck. Cached answers count once. */
export function isThin({ state, visits }: CaseLine): boolean {
  const trials = sum(visits.map((visit, index) => (visit.cached && index > 0 ? 0 : visit.trials)));
  return (state === 'steady' || state === 'failing') && trials < ENOUGH_TRIALS;
}

/** The first is the warning about simulated answers, when there are any. */
export function historyNotes(history: History, language = en, mostSkipped = MOST_SKIPPED): string[] {
  const words = language.history;
  const skipped = history.notes.flatMap((note) => (note.kind === 'skipped' ? words.skipped(note.reason) : []));
  const { tracks } = history;
  const thin = tracks.flatMap(currentCases).filter(isThin).length;
  const limits = [
    thin > 0 && words.thin(thin, ENOUGH_TRIALS),
    tracks.some(({ points }) => points.length < FEWEST_RUNS) && words.tooShort(FEWEST_RUNS),
    tracks.some(({ cases, points }) => cases.some(({ visits }) => visits.length < points.length)) && words.otherCases,
  ].filter((sentence) => typeof sentence === 'string');
  return [
    ...history.notes.flatMap(({ kind }) => (kind === 'simulated' ? noteSentence({ kind }, language) : [])),
    ...history.notes.flatMap((note) =>
      note.kind === 'skipped' || note.kind === 'simulated' ? [] : words.counted[note.kind](note.count),
    ),
    ...limits,
    ...skipped.slice(0, mostSkipped),
    ...(skipped.length > mostSkipped ? [words.more(skipped.length - mostSkipped)] : []),
  ];
}

/** One metric's pass rate or score over the runs. */
export interface MetricTrend {
  title: string;
  isScore: boolean;
  at(point: Point): Point['passRate'];
}

export function metricSeries({ points }: Track, { format, history: words }: Language): MetricTrend[] {
  const metrics = new Set(points.flatMap((point) => [...point.metrics.keys()]));
  return [...metrics]
    .flatMap((metric): MetricTrend[] => [
      { title: format.name(metric), isScore: false, at: (point) => point.metrics.get(metric)?.passRate },
      { title: words.score(metric), isScore: true, at: (point) => point.metrics.get(metric)?.score },
    ])
    .filter(({ at }) => points.some(at));
}

/** A header and a row for each of these runs, without the columns that hold nothing. */
export function runTable(history: History, track: Track, points: readonly Point[], language = en): string[][] {
  const { format, page, history: words } = language;
  const known = <T>(value: T | undefined, write: (value: T) => string): string =>
    value === undefined ? '' : write(value);
  const metricColumn = ({ title, isScore, at }: MetricTrend): Column => [
    title,
    (point) => known(at(point)?.rate, (rate) => (isScore ? format.number(rate, 2) : format.percent(rate))),
  ];
  type Column = [title: string, cell: (point: Point) => string];
  const columns: Column[] = [
    [words.columns.run, ({ run }) => format.number(run + 1)],
    [words.columns.date, ({ run }) => known(history.runs[run]?.startedAt, format.date)],
    [words.columns.commit, ({ run }) => history.runs[run]?.commit?.slice(0, COMMIT_LENGTH) ?? ''],
    [words.columns.cases, ({ cases }) => format.number(cases)],
    [words.columns.errors, ({ errors }) => (errors > 0 ? format.number(errors) : '')],
    [page.passRate, ({ passRate }) => format.estimate(passRate)],
    ...metricSeries(track, language).map(metricColumn),
    [words.columns.cost, ({ costUsd, costToman }) => known(costUsd, (usd) => format.money(usd, costToman))],
    [page.p95, ({ p95LatencyMs }) => known(p95LatencyMs, format.milliseconds)],
    [words.columns.changed, ({ run }) => changesAt(track, run, language)],
  ];
  const filled = columns.filter(([, cell]) => points.some(cell));
  return [filled.map(([title]) => title), ...points.map((point) => filled.map(([, cell]) => cell(point)))];
}
