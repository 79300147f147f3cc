// The grid of cases by runs. A row is one small picture, since a quarter of a million table cells would freeze a browser.
import { type CaseLine, type CaseState, type History, type Track, visitResult } from '../../model/history.ts';
import { type Html, type HtmlContent, html } from '../html/html.ts';
import type { Tone } from '../html/page.ts';
import type { Language } from '../languages/index.ts';
import { describeState, needsALook } from './statement.ts';

const MOST_ROWS = 2000;
/** With more runs than this, lines between the cells would hide the cells. */
const MOST_RULED = 60;
/** As many run numbers as fit over the grid on a phone. */
const MOST_LABELS = 8;
const TONES: Record<CaseState, Tone> = { broken: 'bad', failing: 'bad', flaky: 'warn', fixed: 'good', steady: 'plain' };

/** An outline with a bar of each height, from 0 to 1. Equal neighbours are one bar. */
function bars(heights: readonly number[]): string {
  const steps = heights.map((height, place) =>
    height === (heights[place - 1] ?? 0) ? '' : `H${place}V${Number((1 - height).toFixed(2))}`,
  );
  return heights.some(Boolean) ? `M0 1${steps.join('')}H${heights.length}V1z` : '';
}

/** The failed share of a run's trials is the height of its dark bar, so the grid reads without its colours too. */
function strip({ visits }: CaseLine, { points }: Track, label: string): Html {
  const byRun = new Map(visits.map((visit) => [visit.run, visit]));
  const cells = points.map(({ run }) => byRun.get(run));
  const layers = {
    pass: cells.map((visit) => Number(Boolean(visit?.trials))),
    fail: cells.map((visit) => (visit?.trials ? 1 - visit.passes / visit.trials : 0)),
    error: cells.map((visit) => (visitResult(visit) === 'error' ? 0.25 : 0)),
  };
  const paths = Object.entries(layers).map(
    ([name, heights]) => heights.some(Boolean) && html`<path class="${name}" d="${bars(heights)}"/>`,
  );
  return html`<svg viewBox="0 0 ${points.length} 1" preserveAspectRatio="none" role="img" aria-label="${label}">${paths}</svg>`;
}

/** About `MOST_LABELS` places, evenly apart, and always the last. */
export function labelledPlaces(count: number): number[] {
  const step = Math.ceil(count / MOST_LABELS);
  return Array.from({ length: count }, (_, place) => place).filter((place) => (count - 1 - place) % step === 0);
}

function grid(lines: readonly CaseLine[], track: Track, history: History, language: Language): HtmlContent {
  const { format, history: words } = language;
  const { points } = track;
  const numbers = labelledPlaces(points.length).map(
    (place) =>
      html`<span style="left:${(((place + 0.5) * 100) / points.length).toFixed(2)}%">${format.number((points[place]?.run ?? 0) + 1)}</span>`,
  );
  const row = (line: CaseLine): Html => {
    const [state, tally] = [describeState(line, track, history, language), words.tally(line.passes, line.trials)];
    return html`<tr class="${line.replaced ? 'plain' : line.state ? TONES[line.state] : 'warn'}">
      <th scope="row"><bdi>${format.name(line.title ?? line.id)}</bdi></th><td class="state">${state}</td><td class="tally">${tally}</td>
      <td class="runs"><div class="strip">${strip(line, track, tally)}</div></td></tr>`;
  };
  if (lines.length === 0) return false;
  return html`<table class="grid ${points.length <= MOST_RULED && 'ruled'}" style="--runs:${points.length}"><thead><tr>
    <th scope="col">${words.columns.case}</th><th scope="col" class="state">${words.columns.state}</th><th scope="col" class="tally">${words.columns.passed}</th>
    <th scope="col" class="runs" aria-label="${words.columns.runs}"><div class="numbers">${numbers}</div></th></tr></thead>
    <tbody>${lines.slice(0, MOST_ROWS).map(row)}</tbody></table>
    ${lines.length > MOST_ROWS && html`<p class="soft">${words.more(lines.length - MOST_ROWS)}</p>`}`;
}

export function caseGrid(track: Track, history: History, language: Language): Html {
  const words = language.history;
  const [first, rest] = [track.cases.filter(needsALook), track.cases.filter((line) => !needsALook(line))];
  const legend = Object.entries(words.legend).map(([name, text]) => html`<span><i class="${name}"></i>${text}</span>`);
  return html`<p class="legend">${legend}</p>${grid(first, track, history, language)}
    ${rest.length > 0 && html`<details ${first.length === 0 && 'open'}><summary>${words.otherRows(rest.length)}</summary>${grid(rest, track, history, language)}</details>`}`;
}
