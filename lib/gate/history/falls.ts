// Finds a measure that went down over many runs. The unit is the run, because a bad hour hits all its cases at once.
import type { CaseLine, Decline } from '../../model/history.ts';
import { downwardTrend, lineFit, stepFit } from '../../stats/history-trend.ts';
import { mean } from '../../stats/summary.ts';
import { type MeasureKey, parseMeasure } from '../measures.ts';
import type { Stage } from './follow.ts';
import type { CaseName } from './run.ts';

/** The chance of a false alarm on the pass rate, and the same again for all the metrics together. */
const ALPHA = 0.01;
/** The latest runs are also tested by themselves, since a long steady past would hide a new slide. */
const WINDOWS = [12, 30, 100];
/** Fewer runs cannot reach ALPHA, even when each is lower than the one before. */
export const FEWEST_RUNS = 6;
/** Hundreds of runs can prove a fall that is too small to act on. */
const SMALLEST_FALL = 0.02;
/** A fall is over when this many of the latest runs have won back half of it. */
const LATEST = 3;
/** A step must fit this many times better than a line to be called a drop. */
const ODDS_OF_A_STEP = 20;
/** Values are stored to seven digits, so smaller differences are ties. */
const PRECISION = 1e5;

type LineOf = ReadonlyMap<CaseName, CaseLine>;

function eachValue(
  { parts }: Stage,
  key: MeasureKey,
  lines: LineOf,
  use: (line: CaseLine, value: number) => void,
): void {
  for (const { cells, values } of parts)
    values.get(key)?.forEach((value, index) => {
      const line = lines.get(cells[index]?.case as CaseName);
      if (line && !Number.isNaN(value)) use(line, value);
    });
}

/** How far each run is from the usual results of its own cases. So adding hard cases, or running a few, is no fall. */
function measureLevels(stages: readonly Stage[], key: MeasureKey, lines: LineOf): { run: number; level: number }[] {
  const usual = new Map<CaseLine, { total: number; runs: number }>();
  for (const stage of stages)
    eachValue(stage, key, lines, (line, value) => {
      const { total = 0, runs = 0 } = usual.get(line) ?? {};
      usual.set(line, { total: total + value, runs: runs + 1 });
    });
  return stages.flatMap((stage) => {
    const gaps: number[] = [];
    eachValue(stage, key, lines, (line, value) => {
      const { total = 0, runs = 0 } = usual.get(line) ?? {};
      if (runs > 1) gaps.push(value - total / runs);
    });
    return gaps.length > 0 ? [{ run: stage.run, level: Math.round(mean(gaps) * PRECISION) / PRECISION }] : [];
  });
}

function fallIn(stages: readonly Stage[], key: MeasureKey, lines: LineOf): (Decline & { p: number }) | undefined {
  const runs = measureLevels(stages, key, lines);
  if (runs.length < FEWEST_RUNS) return undefined;
  const levels = runs.map(({ level }) => level);
  const [line, step] = [lineFit(levels), stepFit(levels)];
  const sudden = line.error > step.error * ODDS_OF_A_STEP ** (2 / levels.length);
  const start = mean(levels.slice(0, sudden ? step.at : Math.ceil(levels.length / 4)));
  const left = start - mean(levels.slice(-LATEST));
  const size = sudden ? step.fall : Math.min(1, line.fall);
  if (size < SMALLEST_FALL || left < size / 2) return undefined;
  return {
    kind: sudden ? 'drop' : 'slide',
    measure: parseMeasure(key),
    from: runs[sudden ? step.at : 0]?.run ?? 0,
    to: runs.at(-1)?.run ?? 0,
    size,
    p: downwardTrend(levels),
  };
}

/** `keys` are the measures to test. */
export function fallsIn(stages: readonly Stage[], keys: readonly MeasureKey[], lines: LineOf): Decline[] {
  // A run of cached answers repeats an earlier run, and would count its luck twice.
  const fresh = stages.filter(({ parts }) => {
    const cells = parts.flatMap((part) => part.cells);
    return mean(cells.map(({ cached }) => Number(cached))) < 0.5;
  });
  const windows = [...WINDOWS.filter((size) => size < fresh.length), fresh.length];
  return keys.flatMap((key) => {
    const alpha = ALPHA / windows.length / (key === 'pass' ? 1 : keys.length - 1);
    const [clearest] = windows
      .flatMap((size) => fallIn(fresh.slice(-size), key, lines) ?? [])
      .sort((a, b) => a.p - b.p);
    if (!clearest) return [];
    const { p, ...fall } = clearest;
    return p <= alpha ? [fall] : [];
  });
}
