// The answers that a run gave, for people to rate.

import { InputError } from '../core/errors.ts';
import { compare } from '../gate/compare.ts';
import type { CaseResult } from '../model/comparison.ts';
import type { Pair } from '../model/trial.ts';
import type { SuiteTrials } from '../model/verdict.ts';
import { DEFAULT_LABELS, labelled } from '../store/columns.ts';
import { readAllSaved, type Saved } from '../store/results.ts';
import { suitesIn } from '../store/sides.ts';
import { listSome, oneLine } from '../text/display.ts';

/** A plain run as the candidate alone. Undefined when it holds both sides. */
function oneSided({ path, trials }: Saved, { baseline, candidate }: Pair<string>): SuiteTrials | undefined {
  const source = { name: path, columns: [...new Set(trials.map(({ column }) => column))] };
  const providers = [...new Set(source.columns.map(({ provider }) => provider))];
  const label =
    candidate ?? (providers.length === 1 ? providers[0] : providers.find((name) => name === DEFAULT_LABELS.candidate));
  if (label === undefined)
    throw new InputError(
      `${path} has several columns: ${listSome(providers.map((name) => oneLine(name, 60)))}. Name the one to rate with --candidate, and any to set beside it with --baseline.`,
    );
  const other = baseline ?? providers.find((name) => name === DEFAULT_LABELS.baseline);
  if (other !== undefined && other !== label) return undefined;
  const columns = labelled(source, label, 'Name one with --candidate.');
  return { suite: { name: path }, baseline: [], candidate: trials.filter(({ column }) => columns.includes(column)) };
}

/** Each case with all that its trials said. Rating needs no baseline, so a run of one model will do. */
export async function answeredCases(paths: readonly string[], labels: Pair<string>): Promise<CaseResult[]> {
  const files = await readAllSaved(paths, { content: true, allowPartial: true });
  const [first] = files as [Saved];
  const alone = files.length === 1 && !first.parts ? oneSided(first, labels) : undefined;
  return (alone ? [{ trials: alone }] : suitesIn(files, labels)).flatMap((saved) => {
    if ('error' in saved) throw new InputError(saved.error);
    return compare(saved.trials).flatMap((column) => column.cases);
  });
}
