import type { Column, Trial } from '../model/trial.ts';

export interface Pair<T> {
  baseline?: T;
  candidate?: T;
}

/** Pairs by each key in turn, where the key is unique on both sides. What is left stays unpaired. */
function pairBy<T>(
  baseline: readonly T[],
  candidate: readonly T[],
  keys: readonly ((entry: T) => string)[],
): Pair<T>[] {
  const partners = new Map<T, T>();
  const free = new Set(baseline);
  for (const key of keys) {
    const waiting = Map.groupBy(free, key);
    for (const [name, [entry, ...others]] of Map.groupBy(
      candidate.filter((each) => !partners.has(each)),
      key,
    )) {
      const [partner, ...rivals] = waiting.get(name) ?? [];
      if (entry === undefined || partner === undefined || others.length + rivals.length > 0) continue;
      partners.set(entry, partner);
      free.delete(partner);
    }
  }
  return [
    ...candidate.map((entry) => ({ baseline: partners.get(entry), candidate: entry })),
    ...[...free].map((entry) => ({ baseline: entry })),
  ];
}

export function pairColumns(baseline: readonly Column[], candidate: readonly Column[]): Pair<Column>[] {
  const oneProvider = (columns: readonly Column[]): boolean =>
    new Set(columns.map((column) => column.provider)).size === 1;
  const keys = [(column: Column) => `${column.provider}\n${column.prompt}`, (column: Column) => column.provider];
  // With one provider a side the labels may differ, and then a lone column pairs whatever its prompt.
  const loose = oneProvider(baseline) && oneProvider(candidate) ? [(column: Column) => column.prompt, () => ''] : [];
  return pairBy(baseline, candidate, [...keys, ...loose]);
}

/** Trials grouped by case. Tests that share their variables but not their checks are different cases. */
export function pairCases(baseline: readonly Trial[], candidate: readonly Trial[]): Pair<Trial[]>[] {
  const exact = (trial: Trial | undefined): string => `${trial?.caseId}\n${trial?.caseVersion}`;
  const cases = (trials: readonly Trial[]): Trial[][] => [...Map.groupBy(trials, exact).values()];
  return pairBy(cases(baseline), cases(candidate), [([trial]) => exact(trial), ([trial]) => trial?.caseId ?? '']);
}
