import { chosenEntrant, type EntrantFigures, type Standing } from '../../model/ranking.ts';
import { type HtmlContent, html } from '../html/html.ts';
import { page, type Tone } from '../html/page.ts';
import { bullets, copyable, notes, section, table, warning } from '../html/parts.ts';
import { type PlotPoint, scatterPlot } from '../html/plots.ts';
import type { Language } from '../languages/index.ts';
import {
  advisesToStay,
  isMeasurablyWorse,
  nextCommand,
  type RankReport,
  rankHeadline,
  rankNotes,
  rankReasons,
  rankTable,
} from './ranking.ts';

const TONES: Record<Standing['status'], Tone> = {
  adequate: 'good',
  worse: 'bad',
  undecided: 'warn',
  blocked: 'bad',
  not_needed: 'plain',
  no_gain: 'plain',
};

/** A model stands at production's rate plus its paired difference, so that it lines up with its interval. */
function qualityPlot(
  { production, models, by, within, cases }: RankReport,
  { format, rank: words }: Language,
): HtmlContent {
  const { passRate: rate } = production;
  if (rate === undefined) return false;
  const onScale = (difference: number): number => Math.min(1, Math.max(0, rate + difference));
  const toPoints = (row: EntrantFigures & Partial<Standing>): PlotPoint[] => {
    const { name, difference, status } = row;
    const x = by === 'cost' ? row.costUsd && (row.costUsd * 1000) / cases : row.p50LatencyMs;
    const title = `${format.name(name)}: ${format.percent(row.passRate)}, ${words.statuses[status ?? 'baseline']}`;
    const interval =
      difference && ([onScale(difference.interval[0]), onScale(difference.interval[1])] as PlotPoint['interval']);
    return x === undefined
      ? []
      : [
          {
            x,
            y: onScale(difference?.rate ?? 0),
            interval,
            title,
            label: row.place === undefined ? name : format.number(row.place),
            tone: status && TONES[status],
          },
        ];
  };
  const points = [production, ...models].flatMap(toPoints);
  // The unit is in the heading, so that the labels fit side by side on a phone.
  const x = { write: (value: number) => format.brief(value), includes: [0] };
  const plot = { title: words.plotKey, x, y: { write: format.percent }, points, level: onScale(-within) };
  return points.length > 1 && section(words.plot(by), scatterPlot(plot));
}

export function rankPage(report: RankReport, language: Language): string {
  const { suite, startedAt, commit, simulated } = report;
  const [command, sentences] = [nextCommand(report), rankNotes(report, language)];
  const choice = chosenEntrant(report);
  const [header = [], ...rows] = rankTable(report, language);
  return page({
    language,
    headline: rankHeadline(report, language),
    facts: [suite, startedAt && language.format.dateTime(startedAt), commit && language.page.commit(commit)],
    tone: choice && !isMeasurablyWorse(choice) ? 'good' : advisesToStay(report) ? 'plain' : 'warn',
    lead: html`${bullets(rankReasons(report, language))}${command && copyable(command, language)}
      ${simulated && sentences.splice(0, 1).map(warning)}`,
    body: [
      section(language.rank.table, table(header, rows)),
      qualityPlot(report, language),
      notes(sentences, language),
    ],
  });
}
