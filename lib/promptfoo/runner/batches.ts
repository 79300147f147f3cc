// Turns draws into as few Promptfoo runs as will keep each test's meaning.
import type { Draw } from '../../model/draw.ts';
import type { Plan, PlannedTest } from './plan.ts';
import { type Job, rowKey } from './protocol.ts';

/** A draw, with where its cell is in the plan. */
export interface PlacedDraw extends Draw {
  test: number;
  column: number;
}

/** One row that a batch must give. One that no draw asked for only serves another. */
export interface Slot extends Pick<Draw, 'round' | 'purpose' | 'copy' | 'attempt'> {
  test: number;
  column: number;
  draw?: Draw;
}

export interface Outline {
  jobs: Job[];
  slots: Map<string, Slot>;
  inOrder: boolean;
  /** Its rows are graded against each other at the end, so none counts unless all of it ran. */
  allOrNothing: boolean;
}

function isLinked({ reads, feeds }: PlannedTest): boolean {
  return reads.length + feeds.length > 0;
}

function groups<T>(entries: readonly T[], key: (entry: T) => unknown[]): T[][] {
  return [...Map.groupBy(entries, (entry) => key(entry).join(' ')).values()];
}

/** The wanted tests and all that they build on, in the suite's order. */
function withLeadUp(wanted: ReadonlySet<number>, columns: readonly number[], plan: Plan): number[] {
  const needed = new Set<string>();
  const tests: number[] = [];
  for (let index = plan.tests.length - 1; index >= 0; index--) {
    const { reads, feeds, columns: own } = plan.tests[index] as PlannedTest;
    const leads = feeds.some((state) => needed.has(state)) && own.some((column) => columns.includes(column));
    if (!leads && !wanted.has(index)) continue;
    tests.push(index);
    for (const state of reads) needed.add(state);
  }
  return tests.reverse();
}

/** One pass through dependent tests. It has a run of its own, because a run has one conversation and one store. */
function dependentOutline(draws: readonly PlacedDraw[], plan: Plan, compares: boolean): Outline {
  const { round, purpose, copy, column: only } = draws[0] as PlacedDraw;
  const attempt = draws.reduce((most, draw) => Math.max(most, draw.attempt), 0);
  const byCell = new Map(draws.map((draw) => [rowKey(draw.test, draw.column), draw]));
  const wanted = new Set(draws.map(({ test }) => test));
  const columns = compares ? [...plan.columns.keys()] : [only];
  const jobs = withLeadUp(wanted, columns, plan).map((test) => ({
    test,
    columns: columns.filter((column) => plan.tests[test]?.columns.includes(column)),
    repeat: 1,
    leadUp: !wanted.has(test),
  }));
  const slots = jobs.flatMap(({ test, columns: own }, index) =>
    own.map((column): [string, Slot] => [
      rowKey(index, column),
      { test, column, round, purpose, copy, attempt, draw: byCell.get(rowKey(test, column)) },
    ]),
  );
  const inOrder = jobs.some(({ test }) => isLinked(plan.tests[test] as PlannedTest));
  return { jobs, slots: new Map(slots), inOrder, allOrNothing: compares };
}

/** Sides that need the same share a test, and so a row in the viewer. */
function independentOutline(draws: readonly PlacedDraw[], plan: Plan): Outline {
  const jobs: Job[] = [];
  const slots = new Map<string, Slot>();
  let index = 0;
  const inSuiteOrder = draws.toSorted((a, b) => a.test - b.test);
  for (const same of groups(inSuiteOrder, ({ test, column, draft }) => [
    test,
    plan.columns[column]?.place[1],
    JSON.stringify(draft),
  ])) {
    for (
      let queues = groups(same, ({ column }) => [column]);
      queues.length > 0;
      queues = queues.filter((queue) => queue.length > 0)
    ) {
      const repeat = Math.min(...queues.map((queue) => queue.length));
      const heads = queues.map(([draw]) => draw as PlacedDraw);
      jobs.push({
        test: heads[0]?.test ?? 0,
        columns: heads.map(({ column }) => column),
        repeat,
        draft: heads[0]?.draft,
      });
      for (let copy = 0; copy < repeat; copy++, index++)
        for (const draw of queues.map((queue) => queue.shift() as PlacedDraw))
          slots.set(rowKey(index, draw.column), { ...draw, draw });
    }
  }
  return { jobs, slots, inOrder: false, allOrNothing: false };
}

export function outlinesFor(draws: readonly PlacedDraw[], plan: Plan): Outline[] {
  const {
    free = [],
    linked = [],
    compared = [],
  } = Object.groupBy(draws, ({ test }) => {
    const planned = plan.tests[test] as PlannedTest;
    return planned.compares ? 'compared' : isLinked(planned) ? 'linked' : 'free';
  });
  // Promptfoo picks a provider by the start of its label, so providers that look alike cannot share a run.
  const tangled = plan.providers.some(({ lookalikes }) => lookalikes.length > 0);
  return [
    ...groups(free, ({ column }) => [tangled ? plan.columns[column]?.place[0] : 0]).map((some) =>
      independentOutline(some, plan),
    ),
    ...groups(linked, ({ column, purpose, copy }) => [column, purpose, copy]).map((some) =>
      dependentOutline(some, plan, false),
    ),
    ...groups(compared, ({ purpose, copy }) => [purpose, copy]).map((some) => dependentOutline(some, plan, true)),
  ];
}
