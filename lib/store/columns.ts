// Which columns are the baseline, and which the candidate.
import { InputError } from '../core/errors.ts';
import { suggest } from '../core/nearest.ts';
import type { Column, Pair, Side } from '../model/trial.ts';
import type { PlannedColumn } from '../promptfoo/runner/plan.ts';
import { listSome, oneLine } from '../text/display.ts';

export const DEFAULT_LABELS = { baseline: 'production', candidate: 'candidate' } as const;

/** The columns of a suite or of a results file, and what to call it. */
export interface ColumnSource<T extends Column> {
  name: string;
  columns: readonly T[];
}

function listProviders({ columns }: ColumnSource<Column>): string[] {
  return [...new Set(columns.map(({ provider }) => provider))];
}

function matching<T extends Column>({ columns }: ColumnSource<T>, label: string): T[] {
  const byProvider = columns.filter(({ provider }) => provider === label);
  return byProvider.length > 0 ? byProvider : columns.filter(({ prompt }) => prompt === label);
}

export function hasLabel(source: ColumnSource<Column>, label: string): boolean {
  return matching(source, label).length > 0;
}

/** The columns with this label on their provider, or else on their prompt. */
export function labelled<T extends Column>(source: ColumnSource<T>, label: string, fix: string): T[] {
  const found = matching(source, label);
  if (found.length > 0) return found;
  const prompts = [...new Set(source.columns.map(({ prompt }) => prompt))];
  const names = [...listProviders(source), ...(prompts.length > 1 ? prompts : [])].map((name) => oneLine(name, 60));
  throw new InputError(
    `${source.name} has no column labelled "${label}". It has ${listSome(names)}. ${fix} ${suggest(label, names)}`.trim(),
  );
}

/** Two columns of one suite or file. `otherwise` names another way to give a baseline. */
export function columnsWithin<T extends Column>(
  source: ColumnSource<T>,
  labels: Pair<string>,
  otherwise: string,
): Record<Side, T[]> {
  const { baseline = DEFAULT_LABELS.baseline, candidate = DEFAULT_LABELS.candidate } = labels;
  if (baseline === candidate)
    throw new InputError(`Both sides are "${baseline}". Name two different columns with --baseline and --candidate.`);
  return {
    baseline: labelled(source, baseline, `Name one with --baseline, or ${otherwise}.`),
    candidate: labelled(source, candidate, 'Name one with --candidate.'),
  };
}

/** The candidate meets its namesake in the other source, or else production, or else all that is there. */
function partnersIn<T extends Column>(theirs: ColumnSource<T>, label: string | undefined): T[] {
  const found = [label, DEFAULT_LABELS.baseline].find(
    (name) => label !== undefined && name !== undefined && hasLabel(theirs, name),
  );
  return found === undefined ? [...theirs.columns] : matching(theirs, found);
}

/** Against another suite or stored results. With the same providers on both sides, every column meets its namesake. */
export function columnsAgainst<A extends Column, B extends Column>(
  theirs: ColumnSource<A>,
  ours: ColumnSource<B>,
  candidate: string | undefined,
): { baseline: A[]; candidate: B[] } {
  const [before, after] = [listProviders(theirs), listProviders(ours)];
  const alike = before.length === after.length && after.every((name) => before.includes(name));
  const lone = after.length === 1 ? after[0] : after.find((name) => name === DEFAULT_LABELS.candidate);
  const label = candidate ?? (alike ? undefined : lone);
  return {
    baseline: partnersIn(theirs, label),
    candidate: label === undefined ? [...ours.columns] : labelled(ours, label, 'Name one with --candidate.'),
  };
}

/** What a branch ships is `production`. A replay of recorded answers shows no change, so the others run beside it. */
function shippedIn(source: ColumnSource<PlannedColumn>): string | undefined {
  const production = source.columns.filter(({ provider }) => provider === DEFAULT_LABELS.baseline);
  return production.some(({ settings }) => settings.id !== 'avalai:replay') ? DEFAULT_LABELS.baseline : undefined;
}

/** Against the same suite at another commit. */
export function columnsAtCommit(
  theirs: ColumnSource<PlannedColumn>,
  ours: ColumnSource<PlannedColumn>,
  labels: Pair<string>,
): Record<Side, PlannedColumn[]> {
  const label = labels.candidate ?? shippedIn(ours);
  // A lone provider is what the branch ships, whatever it is called now.
  const partner = label ?? (listProviders(ours).length === 1 ? shippedIn(theirs) : undefined);
  return {
    baseline: labels.baseline
      ? labelled(theirs, labels.baseline, 'Name one with --baseline.')
      : partnersIn(theirs, partner),
    candidate: label === undefined ? [...ours.columns] : labelled(ours, label, 'Name one with --candidate.'),
  };
}
