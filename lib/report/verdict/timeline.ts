// Lines up two runs of one case, call to call.
import { diffArrays } from 'diff';
import { canonicalJson } from '../../core/hash.ts';
import type { CallStep, MessageStep, Step } from '../../model/transcript.ts';
import { type Pair, SIDES, type Side } from '../../model/trial.ts';

/** A diff takes time in proportion to this. Runs that differ more are paired call by call, in order. */
const MAX_EDITS = 200;

/** A call beside the other side's, or all that the two sides said between two calls. */
export type TimelineRow = { calls: Pair<CallStep> } | { messages: Record<Side, MessageStep[]> };

function describeCall(call: CallStep | undefined): string {
  return call ? canonicalJson([call.name, call.arguments]) : '';
}

/** Calls that were made at once have no order, so they are put in one. */
function callsIn(steps: readonly Step[]): CallStep[] {
  const turns: CallStep[][] = [];
  for (const [index, step] of steps.entries()) {
    const before = steps[index - 1];
    if (step.type !== 'call') continue;
    if (before?.type === 'call' && before.turn === step.turn) turns.at(-1)?.push(step);
    else turns.push([step]);
  }
  return turns.flatMap((calls) => calls.sort((a, b) => describeCall(a).localeCompare(describeCall(b))));
}

/** Pairs equal calls first, then in each gap those to one tool, and then what is left in order. */
function paired(
  before: CallStep[],
  after: CallStep[],
  [key, ...looser]: ((call: CallStep) => string)[],
): Pair<CallStep>[] {
  if (!key)
    return Array.from({ length: Math.max(before.length, after.length) }, (_, at) => ({
      baseline: before[at],
      candidate: after[at],
    }));
  const changes = diffArrays(before.map(key), after.map(key), { maxEditLength: MAX_EDITS }) ?? [];
  const [old, now] = [[...before], [...after]];
  const pairs: Pair<CallStep>[] = [];
  let [removed, added] = [0, 0];
  for (const change of changes) {
    if (change.removed) removed += change.count;
    else if (change.added) added += change.count;
    else {
      pairs.push(...paired(old.splice(0, removed), now.splice(0, added), looser));
      pairs.push(...paired(old.splice(0, change.count), now.splice(0, change.count), []));
      [removed, added] = [0, 0];
    }
  }
  return [...pairs, ...paired(old, now, looser)];
}

export function buildTimeline(steps: Record<Side, readonly Step[]>): TimelineRow[] {
  const rows: TimelineRow[] = [];
  const shown = { baseline: 0, candidate: 0 };
  const addMessages = (endOf: (side: Side) => number): void => {
    const [baseline = [], candidate = []] = SIDES.map((side) => {
      const start = shown[side];
      shown[side] = Math.max(start, endOf(side));
      return steps[side].slice(start, shown[side]).filter((step) => step.type === 'message');
    });
    if (baseline.length + candidate.length > 0) rows.push({ messages: { baseline, candidate } });
  };
  const pairs = paired(callsIn(steps.baseline), callsIn(steps.candidate), [describeCall, ({ name }) => name]);
  for (const calls of pairs) {
    addMessages((side) => {
      // Beside a call that it did not make, a side shows what it had been told so far, and keeps its own words back.
      const own = calls[side];
      if (own) return steps[side].indexOf(own);
      const next = steps[side].findIndex(
        (step, at) => at >= shown[side] && (step.type === 'call' || step.role === 'assistant'),
      );
      return next < 0 ? steps[side].length : next;
    });
    rows.push({ calls });
  }
  addMessages((side) => steps[side].length);
  return rows;
}

/** Two models never word a message alike, so only a call counts: first what it asked, and else what it got. */
export function firstDifference(rows: readonly TimelineRow[]): TimelineRow | undefined {
  const differsIn = (part: (call: CallStep | undefined) => unknown) => (row: TimelineRow) =>
    'calls' in row &&
    !(row.calls.baseline ?? row.calls.candidate)?.history &&
    part(row.calls.baseline) !== part(row.calls.candidate);
  return rows.find(differsIn(describeCall)) ?? rows.find(differsIn((call) => call?.result));
}
