import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { InputError } from '../core/errors.ts';
import { unreadable } from '../core/files.ts';
import { liesIn, resultsPath } from '../store/results.ts';
import type { CheckOptions } from './options.ts';

/** What the candidate is compared with. */
export type Baseline =
  | { kind: 'label'; label?: string }
  | { kind: 'suite'; path: string }
  | { kind: 'ref'; ref: string; label?: string }
  | { kind: 'stored'; path: string };

function isResults(path: string): boolean {
  return ['.json', '.jsonl'].includes(extname(resultsPath(path))) && !/promptfooconfig/.test(path);
}

/** `isLabel` says whether the suite has a column of that name, which then wins over a file. */
export function chooseBaseline(
  { baseline, against, suites }: CheckOptions,
  isLabel: (name: string) => boolean,
): Baseline {
  const isPath = baseline !== undefined && !isLabel(baseline) && (existsSync(baseline) || /[./\\]/.test(baseline));
  if (against !== undefined && isPath && existsSync(baseline))
    throw new InputError(`--against and --baseline ${baseline} both name a baseline. Give one of them.`);
  if (against !== undefined) return { kind: 'ref', ref: against, label: baseline };
  if (!isPath) return { kind: 'label', label: baseline };
  if (!existsSync(baseline)) throw unreadable(baseline, { code: 'ENOENT' });
  if (isResults(baseline)) return { kind: 'stored', path: baseline };
  if (suites.length > 1)
    throw new InputError(`${baseline} can be the baseline of one suite only. For several, use --against.`);
  return { kind: 'suite', path: baseline };
}

/** Checked before anything is written, because a check starts by clearing its folder's results. */
export function refuseBaselineInOutput({ baseline, out }: CheckOptions): void {
  if (baseline && existsSync(baseline) && isResults(baseline) && liesIn(out, baseline))
    throw new InputError(
      `The baseline ${baseline} is in ${out}, which this check overwrites. Give --out another folder.`,
    );
}
