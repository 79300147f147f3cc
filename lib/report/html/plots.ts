// Plots. Their labels and points are HTML, so that text keeps its size on a phone. They always run left to right.
import { nice, ticks } from 'd3-array';
import type { Estimate, Interval } from '../../stats/summary.ts';
import { type Html, type HtmlContent, html } from './html.ts';
import type { Tone } from './page.ts';

/** As many labels as fit the axis on a phone. */
const TICKS = 4;
/** A line of more points than this is drawn without them. */
const MOST_DOTS = 60;

export interface Axis {
  write(value: number): string;
  /** Values that the axis must reach, such as 0. */
  includes?: readonly number[];
  /** Where its labels stand. By default they are round numbers. */
  labelsAt?: readonly number[];
}

export interface PlotPoint {
  x: number;
  /** A line has a gap where this is unknown. */
  y?: number;
  interval?: Interval;
  /** Shown when the pointer is on it. */
  title: string;
  /** Shown beside it. */
  label?: string;
  tone?: Tone;
}

export interface Plot {
  title: string;
  x: Axis;
  y: Axis;
  points: readonly PlotPoint[];
  /** Upright lines, each with a short label such as a number. */
  marks?: readonly { x: number; label: string; tone?: Tone }[];
  /** A dashed level, such as a limit. */
  level?: number;
}

interface Scale {
  /** From 0 to 100. */
  at(value: number): number;
  labels: [at: number, text: string][];
}

function buildScale({ write, includes = [], labelsAt }: Axis, values: readonly (number | undefined)[]): Scale {
  const known = Float64Array.from([...includes, ...values].filter((value) => value !== undefined)).sort();
  const [least = 0, most = 0] = [known[0], known.at(-1)];
  const ends = [least === most && least > 0 ? 0 : least, most === least && most <= 0 ? most + 1 : most] as const;
  const [low, high] = labelsAt ? ends : nice(...ends, TICKS);
  const at = (value: number): number => Number((((value - low) * 100) / (high - low)).toFixed(2));
  return { at, labels: (labelsAt ?? ticks(low, high, TICKS)).map((value) => [at(value), write(value)]) };
}

function frame(plot: Plot, draw: (x: Scale, y: Scale) => { shapes: HtmlContent; dots: readonly PlotPoint[] }): Html {
  const { title, points, marks = [], level } = plot;
  const x = buildScale(
    plot.x,
    [...points, ...marks].map((point) => point.x),
  );
  const y = buildScale(plot.y, [level, ...points.flatMap((point) => [point.y, ...(point.interval ?? [])])]);
  const { shapes, dots } = draw(x, y);
  const dot = ({ x: across, y: up = 0, tone, ...point }: PlotPoint): Html =>
    html`<span class="dot ${tone ?? 'accent'} ${x.at(across) > 50 ? 'late' : ''}" style="left:${x.at(across)}%;bottom:${y.at(up)}%" title="${point.title}">
      ${point.label !== undefined && html`<bdi>${point.label}</bdi>`}</span>`;
  return html`<figure class="plot"><figcaption>${title}</figcaption><div class="area" dir="ltr" role="img" aria-label="${title}">
    ${y.labels.map(([at, text]) => html`<span class="y" style="bottom:${at}%"><bdi>${text}</bdi></span>`)}
    ${x.labels.map(([at, text]) => html`<bdi class="x" style="left:${at}%">${text}</bdi>`)}
    ${level !== undefined && html`<span class="level" style="bottom:${y.at(level)}%"></span>`}
    ${marks.map(({ x: across, label, tone = 'plain' }) => html`<span class="upright ${tone}" style="left:${x.at(across)}%"><bdi>${label}</bdi></span>`)}
    <svg viewBox="0 -100 100 100" preserveAspectRatio="none">${shapes}</svg>
    ${dots.filter((point) => point.y !== undefined).map(dot)}</div></figure>`;
}

/** Points in the order of `x`, with their intervals as a band. */
export function linePlot(plot: Plot): Html {
  const stretches: PlotPoint[][] = [[]];
  for (const point of plot.points) point.y === undefined ? stretches.push([]) : stretches.at(-1)?.push(point);
  return frame(plot, (x, y) => {
    const path = (points: readonly PlotPoint[], pick: (point: PlotPoint) => number | undefined): string =>
      points.map((point) => `${x.at(point.x)},${-y.at(pick(point) ?? point.y ?? 0)}`).join(' ');
    const shapes = stretches.map(
      (
        points,
      ) => html`<polygon points="${path(points, ({ interval }) => interval?.[0])} ${path(points.toReversed(), ({ interval }) => interval?.[1])}"/>
        <polyline points="${path(points, (point) => point.y)}"/>`,
    );
    const dots = stretches.flatMap((points) =>
      points.filter(({ tone }) => tone || points.length === 1 || plot.points.length <= MOST_DOTS),
    );
    return { shapes, dots };
  });
}

/** Each point has its interval as an upright bar. */
export function scatterPlot(plot: Plot): Html {
  return frame(plot, (x, y) => ({
    shapes: plot.points.map(
      ({ x: across, interval, tone }) =>
        interval &&
        html`<polyline class="${tone}" points="${interval.map((end) => `${x.at(across)},${-y.at(end)}`).join(' ')}"/>`,
    ),
    dots: plot.points,
  }));
}

export interface Difference extends Estimate {
  title: string;
  /** Its figures in words. */
  text: string;
  tone: Tone;
}

/** A row for each difference, around a line at zero. `ends` say what the two directions mean. */
export function differencePlot(rows: readonly Difference[], ends: readonly [below: string, above: string]): Html {
  // A fixed least reach keeps a difference of one point from filling the plot.
  const reach = Math.max(0.1, ...rows.flatMap(({ interval }) => interval.map(Math.abs))) * 1.05;
  const at = (value: number): string => (50 + (50 * value) / reach).toFixed(2);
  const row = ({ title, text, tone, rate, interval: [low, high] }: Difference): Html =>
    html`<div class="difference ${tone}"><span>${title}</span><span class="track" dir="ltr">
      <span class="range" style="left:${at(low)}%;right:${at(-high)}%"></span><span class="dot" style="left:${at(rate)}%"></span>
      </span><span class="figures">${text}</span></div>`;
  return html`<div class="differences">${rows.map(row)}
    <div class="difference"><span></span><small class="ends" dir="ltr"><bdi>${ends[0]}</bdi><bdi>${ends[1]}</bdi></small></div></div>`;
}
