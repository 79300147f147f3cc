import type { ColumnPair } from '../model/comparison.ts';
import type { Cell, Draw, Sampling } from '../model/draw.ts';
import type { Policy, Terms } from '../model/policy.ts';
import type { Trial } from '../model/trial.ts';
import type { SuiteTrials } from '../model/verdict.ts';
import { compare } from './compare.ts';
import { weigh } from './drawing/index.ts';
import type { Need, Weighing } from './drawing/rule.ts';
import { weighGain } from './gain.ts';
import { applyMarks } from './marks.ts';
import { caseFloorNeeds } from './policy/case-floor.ts';
import { errorFindings } from './policy/errors.ts';
import { stateNeeds } from './proof/state.ts';

/** The provider has already retried each call, so a third error in a row is the case's own and no passing outage. */
const MAX_ATTEMPTS = 3;
/** Risk buys trials: twice as many let a drop to a half through one time in 64, not one in 8. */
const HIGH_RISK_FACTOR = 2;
/** When more cells than this gave nothing but errors the suite is at fault, and drawing again would only cost money. */
const MAX_CELLS_TO_RETRY_BLIND = 2;

export function screenTrials({ side, highRisk, repeat: own }: Cell, { repeat, balanced }: Sampling): number {
  if (balanced) return Math.max(repeat, own ?? 0);
  return Math.max(side === 'baseline' ? 1 : highRisk ? HIGH_RISK_FACTOR * repeat : repeat, own ?? 0);
}

function slotKey({ cell, round, purpose, copy }: Trial | Draw): string {
  return `${cell} ${round} ${purpose} ${copy}`;
}

/** These are drawn last, in rounds of their own, so that they enter no other test. */
function rechecks(columns: readonly ColumnPair[], weighing: Weighing, trials: SuiteTrials, policy: Policy): Need[] {
  if (policy.minCasePassRate === undefined && !trials.setups?.candidate?.ownCode) return [];
  const cases = applyMarks(weighing.conclude().marks, columns).columns.flatMap((column) => column.cases);
  const ofFloor = caseFloorNeeds(cases, policy);
  return ofFloor.length > 0 ? ofFloor : stateNeeds(cases, trials);
}

/** What the round after these trials must draw. */
function nextNeeds(trials: SuiteTrials, cells: readonly Cell[], { policy, approvals }: Terms): Need[] {
  const all = [...trials.baseline, ...trials.candidate];
  const errors = Map.groupBy(
    all.filter(({ outcome }) => outcome === 'error'),
    slotKey,
  );
  const givenUp = new Set(
    [...errors.values()].filter((same) => same.length >= MAX_ATTEMPTS).map(([trial]) => trial?.cell),
  );
  const worthDrawing = ({ cell, count }: Need): boolean => count > 0 && !givenUp.has(cell);

  const graded = Map.groupBy(
    all.filter(({ purpose, outcome }) => purpose === 'screen' && outcome !== 'error'),
    (trial) => trial.cell,
  );
  const screen = cells.map((cell): Need => {
    const count = screenTrials(cell, trials.sampling as Sampling) - (graded.get(cell.id)?.length ?? 0);
    return { cell: cell.id, side: cell.side, purpose: 'screen', count };
  });
  if (screen.some(worthDrawing)) return screen.filter(worthDrawing);

  const columns = compare(trials, { policy, approvals });
  if (errors.size > 0 && columns.some((column) => errorFindings(column, policy).length > 0)) return [];
  const weighing = weigh(columns, trials, policy);
  const ofVerdict = weighing.needs.length > 0 ? weighing.needs : rechecks(columns, weighing, trials, policy);
  const asksForGain =
    trials.sampling?.expectBetter && ofVerdict.length === 0 && weighing.conclude().findings.length === 0;
  const needs = asksForGain ? weighGain(columns, trials).needs : ofVerdict;
  // A question that needs a cell which only errs can never be answered, so it stays open and nothing more is bought.
  return needs.every(worthDrawing) ? needs : [];
}

/** The draws of a round, from the trials that came before it. */
function planRound(round: number, trials: SuiteTrials, cells: readonly Cell[], terms: Terms): Draw[] {
  const earlier = (side: readonly Trial[]): Trial[] => side.filter((trial) => trial.round < round);
  const before = { ...trials, baseline: earlier(trials.baseline), candidate: earlier(trials.candidate) };
  return nextNeeds(before, cells, terms).flatMap(({ cell, side, purpose, count }) =>
    Array.from({ length: count }, (_, copy) => ({ cell, side, purpose, round, copy, attempt: 0 })),
  );
}

/** The planned draws that have no graded trial yet, and are still worth an attempt. */
export function unfinishedDraws(planned: readonly Draw[], trials: readonly Trial[]): Draw[] {
  const drawn = Map.groupBy(trials, slotKey);
  return planned.flatMap((draw) => {
    const attempts = drawn.get(slotKey(draw)) ?? [];
    const settled = attempts.length >= MAX_ATTEMPTS || attempts.some(({ outcome }) => outcome !== 'error');
    return settled ? [] : [{ ...draw, attempt: attempts.length }];
  });
}

/**
 * The trials to draw next, or none when the verdict is in. It depends on the trials alone: a round that was
 * interrupted is finished as it was planned, and a draw that ended in an error is made again within its round.
 * `asked` is this function's last answer, and only saves planning that round a second time.
 */
export function nextDraws(
  trials: SuiteTrials,
  cells: readonly Cell[],
  terms: Terms,
  asked: readonly Draw[] = [],
): Draw[] {
  const all = [...trials.baseline, ...trials.candidate];
  const round = all.reduce((latest, trial) => Math.max(latest, trial.round), 0);
  if (round === 0) return planRound(1, trials, cells, terms);
  const latest = all.filter((trial) => trial.round === round);
  const open = unfinishedDraws(asked[0]?.round === round ? asked : planRound(round, trials, cells, terms), latest);
  const onlyErrors = round === 1 && latest.every(({ outcome }) => outcome === 'error');
  if (onlyErrors && cells.length > MAX_CELLS_TO_RETRY_BLIND && open.every(({ attempt }) => attempt > 0)) return [];
  return open.length > 0 ? open : planRound(round + 1, trials, cells, terms);
}
