import { type CaseLine, currentCases, endsInErrors, type History, type Point } from '../../model/history.ts';
import { en } from '../languages/en/index.ts';
import { historyHeadline, historyNotes, historyReasons, isThin } from './statement.ts';

function pointJson({ run, cases, errors, passRate, metrics, ...spent }: Point): object {
  const { costUsd = null, costToman = null, p50LatencyMs = null, p95LatencyMs = null } = spent;
  return {
    ...{ run, cases, errors, passRate: passRate?.rate ?? null, interval: passRate?.interval ?? null },
    metrics: [...metrics].map(([name, each]) => ({
      name,
      passRate: each.passRate?.rate ?? null,
      score: each.score?.rate,
    })),
    ...{ costUsd, costToman, p50LatencyMs, p95LatencyMs },
  };
}

function caseJson(line: CaseLine): object {
  const { id, title, version, state = null, since, confirmed, passes, trials, visits } = line;
  return {
    ...{ id, title, state, since, confirmed: confirmed ?? (state !== null && !isThin(line)), passes, trials },
    ...{ caseVersion: version, firstRun: visits[0]?.run, lastRun: visits.at(-1)?.run },
    endsInErrors: endsInErrors(line) || undefined,
  };
}

export function historyJson(history: History): object {
  return {
    version: 1,
    runs: history.runs.map((run) => ({ ...run, passRate: run.passRate ?? null })),
    cases: history.tracks.flatMap((track) =>
      currentCases(track).map((line) => ({ ...caseJson(line), suite: track.suite, column: track.column })),
    ),
    trends: history.tracks.map(({ suite, column, points, marks, falls, cases }) => ({
      ...{ suite, column, points: points.map(pointJson), marks },
      falls: falls.map(({ measure, ...fall }) => ({
        ...fall,
        measure: measure.kind,
        metric: 'metric' in measure ? measure.metric : undefined,
      })),
      earlierVersions: cases.filter(({ replaced }) => replaced).map(caseJson),
    })),
    reasons: [historyHeadline(history), ...historyReasons(history)],
    notes: historyNotes(history, en, Infinity),
  };
}
