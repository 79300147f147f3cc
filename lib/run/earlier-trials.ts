// The baseline trials that a check does not draw: those of stored results, and those from the history.
import type { Trial } from '../model/trial.ts';
import type { SuiteTrials } from '../model/verdict.ts';
import { recall, stillServed } from '../store/history.ts';
import type { Journal } from '../store/journal.ts';
import { savedEntries } from '../store/results.ts';
import type { Lineup } from './lineup.ts';
import type { PreparedSuite } from './prepare.ts';
import type { Selection } from './selection.ts';

export async function* storedRows(
  { saved, chosen }: NonNullable<Lineup['stored']>,
  { keeps }: Selection,
): AsyncGenerator<string> {
  const wanted = new Set(chosen.filter((trial) => keeps(trial.case)));
  let position = 0;
  for await (const { restamped } of savedEntries(saved.path)) {
    const trial = saved.trials[position++] as Trial;
    if (wanted.has(trial))
      yield `${restamped({ side: 'baseline', purpose: 'screen', round: 0, cell: undefined, column: trial.column })}\n`;
  }
}

/** A block always rests on fresh trials, and these settings can block on the first ones. */
function mayRecall({ sampling, terms }: PreparedSuite): boolean {
  return !sampling.balanced && terms.policy.maxCostIncrease === undefined;
}

export async function recallBaseline(prepared: PreparedSuite, history: string | undefined): Promise<Trial[]> {
  const cells = prepared.selection.cells.filter(({ side }) => side === 'baseline');
  return history && mayRecall(prepared) ? recall(history, cells, prepared.historyKey) : [];
}

/** The journal's recalled trials that still hold, now that these are drawn. */
export function recalledBeside(prepared: PreparedSuite, journal: Journal, drawn: readonly Trial[]): Trial[] {
  const recalled = mayRecall(prepared) ? (journal.state?.recalled ?? []) : [];
  return stillServed(recalled, drawn).map((trial) => ({ ...trial, ...prepared.stamp }));
}

export function splitSides(prepared: PreparedSuite, journal: Journal, drawn: readonly Trial[]): SuiteTrials {
  const all = [...recalledBeside(prepared, journal, drawn), ...drawn];
  const { baseline = [], candidate = [] } = Object.groupBy(all, ({ side }) => side ?? 'none');
  return { suite: prepared.suite, baseline, candidate, sampling: prepared.sampling, setups: prepared.setups };
}
