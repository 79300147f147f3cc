// Which column of one run continues which of another, and likewise for the cases.
import { formerName } from '../../model/case.ts';
import type { CaseLine } from '../../model/history.ts';
import { sum } from '../../stats/summary.ts';
import { caseKey, columnKey, pairColumns } from '../pair.ts';
import type { CaseName, ColumnRun, PastRun } from './run.ts';

/** One column in one run. It has several parts when the run was sharded. */
export interface Stage {
  run: number;
  parts: [ColumnRun, ...ColumnRun[]];
}

export interface FollowedSuite {
  name?: string;
  ids: Set<string>;
  /** Each column's stages, oldest first. */
  columns: Stage[][];
}

export type SameSuite = (a: string, b: string) => boolean;

/** Results that name no suite belong with the suite that has most of their cases, or most of whose cases they have. */
function suiteFor(
  suites: readonly FollowedSuite[],
  name: string | undefined,
  ids: ReadonlySet<string>,
  isSame: SameSuite,
): FollowedSuite | undefined {
  const named = suites.filter((suite) => name !== undefined && suite.name !== undefined && isSame(suite.name, name));
  if (named.length > 0) return named.find((suite) => suite.name === name) ?? named[0];
  const overlap = (suite: FollowedSuite): number =>
    [...ids].filter((id) => suite.ids.has(id)).length / Math.min(ids.size, suite.ids.size);
  return suites
    .filter((suite) => (name === undefined || suite.name === undefined) && overlap(suite) >= 0.5)
    .sort((a, b) => overlap(b) - overlap(a))[0];
}

export function follow(runs: readonly PastRun[], isSame: SameSuite): FollowedSuite[] {
  const suites: FollowedSuite[] = [];
  for (const [run, { columns }] of runs.entries()) {
    const free = new Set(suites);
    for (const [name, own] of Map.groupBy(columns, ({ suite }) => suite)) {
      const ids = new Set(own.flatMap(({ cells }) => cells.map((cell) => cell.case.id)));
      const suite = suiteFor([...free], name, ids, isSame) ?? { ids, columns: [] };
      if (!free.delete(suite)) suites.push(suite);
      suite.name = name ?? suite.name;
      for (const id of ids) suite.ids.add(id);

      const before = new Map(suite.columns.map((stages) => [(stages.at(-1) as Stage).parts[0], stages]));
      const now = [...Map.groupBy(own, columnKey).values()] as Stage['parts'][];
      const pairs = pairColumns(
        [...before.keys()],
        now.map(([first]) => first),
      );
      for (const parts of now) {
        const stages = before.get(pairs.find(({ candidate }) => candidate === parts[0])?.baseline as ColumnRun);
        if (stages) stages.push({ run, parts });
        else suite.columns.push([{ run, parts }]);
      }
    }
  }
  return suites;
}

/** Each case's line, by each name that the case had. An edit changes the version, and so starts a new line. */
export function caseLines(stages: readonly Stage[]): Map<CaseName, CaseLine> {
  const byKey = new Map<string, CaseLine>();
  const lines = new Map<CaseName, CaseLine>();
  for (const { run, parts } of stages) {
    for (const { case: name, passes, trials, cached } of parts.flatMap(({ cells }) => cells)) {
      const { id, title, version } = name;
      const line = lines.get(name) ??
        byKey.get(caseKey(name)) ??
        byKey.get(caseKey(formerName(name))) ?? {
          ...{ id, version, passes: 0, trials: 0 },
          ...{ visits: [], replaced: false },
        };
      Object.assign(line, { id, version, title: title ?? line.title });
      line.visits.push({ run, passes, trials, cached });
      if (!lines.has(name)) byKey.set(caseKey(name), line);
      lines.set(name, line);
    }
  }
  const lastRun = ({ visits }: CaseLine): number => visits.at(-1)?.run ?? 0;
  for (const versions of Map.groupBy(new Set(lines.values()), ({ id }) => id).values()) {
    const latest = Math.max(...versions.map(lastRun));
    for (const line of versions) {
      line.replaced = lastRun(line) < latest;
      line.edited = line.visits[0]?.run !== versions[0]?.visits[0]?.run;
      line.passes = sum(line.visits.map(({ passes }) => passes));
      line.trials = sum(line.visits.map(({ trials }) => trials));
    }
  }
  return lines;
}
