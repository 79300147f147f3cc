import { currentCases, type History, type Point, type Track } from '../../model/history.ts';
import type { Interval } from '../../stats/summary.ts';
import { type HtmlContent, html } from '../html/html.ts';
import { page, type Tone } from '../html/page.ts';
import { bullets, notes, section, table, warning } from '../html/parts.ts';
import { linePlot } from '../html/plots.ts';
import type { Language } from '../languages/index.ts';
import { caseGrid, labelledPlaces } from './grid.ts';
import {
  changesAt,
  historyHeadline,
  historyNotes,
  historyReasons,
  isThin,
  metricSeries,
  runName,
  runTable,
  trackName,
} from './statement.ts';

/** The labels of more marks than this would lie on each other. */
const MOST_LABELLED_MARKS = 6;
/** When nearly every run has a commit of its own, a line for each says nothing. */
const MOST_COMMIT_MARKS = 12;

interface Trend {
  title: string;
  write(value: number): string;
  includes: number[];
  at(point: Point): { rate?: number; interval?: Interval } | undefined;
}

function buildTrends(track: Track, language: Language): Trend[] {
  const { format, page: common, history: words } = language;
  const rates = { write: (rate: number) => format.percent(rate).replace(/[.٫][0۰](?!\p{Nd})/u, ''), includes: [1] };
  const scores = { write: (score: number) => format.number(score, 2), includes: [1] };
  const inToman = language.code === 'fa' && track.points.every(({ costUsd, costToman }) => !costUsd || costToman);
  const cost = inToman
    ? { write: words.toman, at: ({ costToman }: Point) => ({ rate: costToman }) }
    : { write: words.usd, at: ({ costUsd }: Point) => ({ rate: costUsd }) };
  return [
    { title: common.passRate, ...rates, at: ({ passRate }) => passRate },
    ...metricSeries(track, language).map(({ title, isScore, at }) => ({ title, ...(isScore ? scores : rates), at })),
    { title: words.columns.cost, includes: [0], ...cost },
    ...(['p50', 'p95'] as const).map((which) => ({
      title: words.latency(common[which]),
      write: (time: number) => format.number(time),
      includes: [0],
      at: (point: Point) => ({ rate: point[`${which}LatencyMs`] }),
    })),
  ];
}

function plots(history: History, track: Track, language: Language): HtmlContent {
  const { format } = language;
  const { points } = track;
  const runs = [...new Set(track.marks.map(({ run }) => run))];
  const changed = runs.filter((run) => changesAt(track, run, language));
  const marks = (runs.length > MOST_COMMIT_MARKS ? changed : runs).map((run) => ({
    x: run,
    label: changed.includes(run) && changed.length <= MOST_LABELLED_MARKS ? format.number(run + 1) : '',
    tone: (changed.includes(run) ? 'warn' : 'plain') as Tone,
  }));
  const x = {
    write: (run: number) => format.number(run + 1),
    labelsAt: labelledPlaces(points.length).map((place) => points[place]?.run ?? 0),
  };
  const names = points.map(({ run }) => runName(history, run, language));
  return buildTrends(track, language).map(({ title, at, ...y }) => {
    const line = points.map((point, place) => {
      const { rate, interval } = at(point) ?? {};
      return { x: point.run, y: rate, interval, title: `${names[place]}: ${y.write(rate ?? 0)}` };
    });
    return line.some((point) => point.y !== undefined) && linePlot({ title, x, y, points: line, marks });
  });
}

function trackView(history: History, track: Track, language: Language): HtmlContent {
  const words = language.history;
  const heading = (text: string): string =>
    history.tracks.length > 1 ? `${text}: ${trackName(track, language)}` : text;
  const [header = [], ...rows] = runTable(history, track, track.points.toReversed(), language);
  return [
    section(
      heading(words.trends),
      track.points.length > 1 &&
        html`<p class="soft">${words.trendsKey}</p><div class="trends">${plots(history, track, language)}</div>`,
      html`<details ${rows.length === 1 && 'open'}><summary>${words.allRuns(rows.length)}</summary>
        <div class="sideways" tabindex="0">${table(header, rows)}</div></details>`,
    ),
    section(heading(words.grid), caseGrid(track, history, language)),
  ];
}

/** Green needs enough trials of every case, and nothing to act on. */
function chooseTone({ tracks }: History, reasons: readonly string[]): Tone {
  const cases = tracks.flatMap(currentCases);
  if (cases.some(({ state }) => state === 'broken') || tracks.some(({ falls }) => falls.length > 0)) return 'bad';
  if (reasons.length > 0 || cases.some(({ state }) => state === 'failing' || state === 'flaky')) return 'warn';
  return cases.some((line) => isThin(line) || line.confirmed === false) ? 'plain' : 'good';
}

export function historyPage(history: History, language: Language): string {
  const { runs, tracks } = history;
  const [reasons, sentences] = [historyReasons(history, language), historyNotes(history, language)];
  const dates = [runs[0], runs.at(-1)].map((run) => language.format.date(run?.startedAt ?? 0));
  const simulated = history.notes.some(({ kind }) => kind === 'simulated');
  return page({
    language,
    headline: historyHeadline(history, language),
    facts: [...tracks.map((track) => trackName(track, language)), [...new Set(dates)].join(' – ')],
    tone: chooseTone(history, reasons),
    lead: [bullets(reasons), simulated && sentences.splice(0, 1).map(warning)],
    body: [tracks.map((track) => trackView(history, track, language)), notes(sentences, language)],
    style: 'history',
  });
}
