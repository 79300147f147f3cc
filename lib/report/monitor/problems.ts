// One outage raises an alarm in the total and in every slice. A reader is told of it once.
import { type Alarm, countsFaults, type Monitoring } from '../../model/monitoring.ts';

/** An alarm, with those of other slices that have its rule, its measure and some of its time. */
export type Problem = Monitoring['alarms'][number] & { alsoIn: Alarm[] };

function isSameTrouble(first: Alarm, second: Alarm): boolean {
  const [{ start = 0, end = 0 }, { start: from = 0, end: to = 0 }] = [first, second];
  return first.rule === second.rule && first.measure === second.measure && start <= to && from <= end;
}

function badness({ measure, value }: Alarm): number {
  return measure === 'costPerRequest' || countsFaults(measure) ? value : -value;
}

/** Those that go on come first. Each is led by the total, or else by its worst slice. */
export function problemsIn({ alarms }: Pick<Monitoring, 'alarms'>): Problem[] {
  const isSlice = ({ slice }: Alarm): number => Number(slice !== undefined);
  const problems: Problem[] = [];
  for (const alarm of alarms.toSorted((a, b) => isSlice(a) - isSlice(b) || badness(b) - badness(a))) {
    // A slice that is still bad must not hide under a problem that is said to be over.
    const known = problems.find((problem) => isSameTrouble(problem, alarm) && (problem.ongoing || !alarm.ongoing));
    if (known) known.alsoIn.push(alarm);
    else problems.push({ ...alarm, alsoIn: [] });
  }
  return problems.sort((a, b) => Number(b.ongoing) - Number(a.ongoing) || (b.start ?? 0) - (a.start ?? 0));
}
