import { pearson } from './distributions.ts';
import { mean, sum } from './summary.ts';

/** Cohen's κ over any categories. Undefined when both raters only ever say one thing. */
export function cohenKappa(pairs: readonly (readonly [unknown, unknown])[]): number | undefined {
  const [first, second] = [Map.groupBy(pairs, ([a]) => a), Map.groupBy(pairs, ([, b]) => b)];
  const observed = mean(pairs.map(([a, b]) => Number(a === b)));
  const chance =
    sum([...first].map(([category, rows]) => rows.length * (second.get(category)?.length ?? 0))) / pairs.length ** 2;
  return chance < 1 ? (observed - chance) / (1 - chance) : undefined;
}

/** Tied values share the mean of their places. */
function ranks(values: readonly number[]): number[] {
  const places = Map.groupBy(values.toSorted((a, b) => a - b).entries(), ([, value]) => value);
  const rank = new Map([...places].map(([value, entries]) => [value, mean(entries.map(([place]) => place))]));
  return values.map((value) => rank.get(value) ?? 0);
}

function kendallTauB(a: readonly number[], b: readonly number[]): number {
  let [balance, untiedA, untiedB] = [0, 0, 0];
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j < i; j++) {
      const x = Math.sign((a[i] ?? 0) - (a[j] ?? 0));
      const y = Math.sign((b[i] ?? 0) - (b[j] ?? 0));
      balance += x * y;
      untiedA += x * x;
      untiedB += y * y;
    }
  }
  return balance / Math.sqrt(untiedA * untiedB);
}

export interface Correlations {
  pearson: number;
  spearman: number;
  kendall: number;
}

/** Undefined when either list never varies. */
export function correlations(a: readonly number[], b: readonly number[]): Correlations | undefined {
  if (new Set(a).size < 2 || new Set(b).size < 2) return undefined;
  return { pearson: pearson(a, b), spearman: pearson(ranks(a), ranks(b)), kendall: kendallTauB(a, b) };
}
