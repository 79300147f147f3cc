// Each case's rate over the kept trials. It stands in for the true rate.
import { readFileSync } from 'node:fs';
import { fisher } from '../../dist/lib/stats/significance.js';
import { CASES, OUTCOMES } from './task.mjs';

export const KEPT = JSON.parse(readFileSync(OUTCOMES, 'utf8'));
export const ON_MAIN = CASES.map((_, index) => KEPT.main.inRows[index] + KEPT.main.shuffled[index]);

export function tallyOf(outcomes) {
  return { passes: outcomes.replaceAll('0', '').length, trials: outcomes.length };
}

export function rateOf(outcomes) {
  return tallyOf(outcomes).passes / outcomes.length;
}

export function fallsIn(changed) {
  return changed.map((outcomes, index) => rateOf(ON_MAIN[index]) - rateOf(outcomes));
}

/** Whether the kept trials, which no check has seen, show by themselves that this case fell. */
export function reallyFell(changed, index) {
  return fisher({ baseline: tallyOf(ON_MAIN[index]), candidate: tallyOf(changed[index]) }) < 0.05;
}
