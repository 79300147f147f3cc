import { type Case, formerName } from '../model/case.ts';
import type { Column, Pair } from '../model/trial.ts';

/** A key that several entries have leads to none of them. */
function byOwnKey<T>(entries: Iterable<T>, key: (entry: T) => string): Map<string, T | undefined> {
  const found = new Map<string, T | undefined>();
  for (const entry of entries) {
    const name = key(entry);
    found.set(name, found.has(name) ? undefined : entry);
  }
  return found;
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
    if (free.size === 0) break;
    const waiting = byOwnKey(free, key);
    const single = candidate.filter((each) => !partners.has(each));
    for (const [name, entry] of byOwnKey(single, key)) {
      const partner = waiting.get(name);
      if (entry === undefined || partner === undefined) continue;
      partners.set(entry, partner);
      free.delete(partner);
    }
  }
  return [
    ...candidate.map((entry) => ({ baseline: partners.get(entry), candidate: entry })),
    ...[...free].map((entry) => ({ baseline: entry })),
  ];
}

export function columnKey({ provider, prompt }: Column): string {
  return `${provider}\n${prompt}`;
}

export function pairColumns(baseline: readonly Column[], candidate: readonly Column[]): Pair<Column>[] {
  const oneProvider = (columns: readonly Column[]): boolean =>
    new Set(columns.map(({ provider }) => provider)).size === 1;
  const keys = [columnKey, ({ provider }: Column) => provider];
  // With one provider a side the labels may differ, and then a lone column pairs whatever its prompt.
  if (oneProvider(baseline) && oneProvider(candidate))
    keys.push(
      ({ prompt }) => prompt,
      () => '',
    );
  // A prompt or a model with no label of its own changes its label when it is edited, and keeps its place.
  if ([...baseline, ...candidate].every(({ place }) => place))
    keys.push(
      ({ provider, place }) => `${provider}\n${place?.[1]}`,
      ({ prompt, place }) => `${prompt}\n${place?.[0]}`,
      ({ place }) => String(place),
    );
  return pairBy(baseline, candidate, keys);
}

/** Tests that share their variables but not their checks are different cases, so the version is part of the key. */
export function caseKey({ id, version }: Pick<Case, 'id' | 'version'>): string {
  return `${id}\n${version}`;
}

export function pairCases<T>(baseline: readonly T[], candidate: readonly T[], caseOf: (entry: T) => Case): Pair<T>[] {
  return pairBy(baseline, candidate, [
    (entry) => caseKey(caseOf(entry)),
    (entry) => caseOf(entry).id,
    (entry) => caseKey(caseOf(entry).core ?? caseOf(entry)),
    (entry) => (caseOf(entry).core ?? caseOf(entry)).id,
    (entry) => formerName(caseOf(entry)).id,
  ]);
}

export function isEdited(before: Case, after: Case): boolean {
  return before.version !== after.version && (before.core ?? before).version !== (after.core ?? after).version;
}
