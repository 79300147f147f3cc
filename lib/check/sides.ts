import { InputError } from '../core/errors.ts';
import { suggest } from '../core/nearest.ts';
import type { Evidence, SideName, Trial } from '../model/trial.ts';
import type { CheckRecord, Run } from '../promptfoo/results/results.ts';
import { oneLine, someOf } from '../text/display.ts';

export type Labels = Partial<Record<SideName, string>>;

export const DEFAULT_LABELS = { baseline: 'production', candidate: 'candidate' } as const;

export function unknownLabel(where: string, label: string, known: Iterable<string>, flag: string): InputError {
  const names = [...new Set(known)].map((name) => oneLine(name, 60));
  return new InputError(
    `${where} has no column labelled "${label}". It has ${someOf(names)}. Name one with ${flag}. ${suggest(label, names)}`,
  );
}

function labelled(run: Run, trials: readonly Trial[], label: string | undefined, side: SideName): readonly Trial[] {
  if (label === undefined) return trials;
  const byProvider = trials.filter(({ column }) => column.provider === label);
  const chosen = byProvider.length > 0 ? byProvider : trials.filter(({ column }) => column.prompt === label);
  if (chosen.length === 0)
    throw unknownLabel(
      run.path,
      label,
      trials.map(({ column }) => column.provider),
      `--${side}, or give two files`,
    );
  return chosen;
}

/** A run as one side of a later comparison. Of a check, that is the candidate's first trials. */
export function standingTrials(run: Run): Trial[] {
  return run.check ? run.trials.filter((trial) => trial.column.side === 'candidate' && !trial.fresh) : run.trials;
}

/** A case that a partial baseline lacks would pass as newly added, however badly it does. */
export function baselineGaps(baseline: Run, candidateIds: readonly string[]): string[] {
  if (!baseline.partial) return [];
  const present = new Set(standingTrials(baseline).map((trial) => trial.caseId));
  const absent = [...new Set(candidateIds)].filter((id) => !present.has(id)).map((id) => oneLine(id, 80));
  return absent.length > 0
    ? [
        `${baseline.path} covers only part of its suite, and is no baseline for ${someOf(absent)}. Run the baseline on those too.`,
      ]
    : [];
}

function refuseBrokenShards(runs: readonly Run[], first: CheckRecord): void {
  const stranger = runs.find((run) => run.check?.suite !== first.suite);
  if (stranger)
    throw new InputError(
      `${stranger.path} is not from the same suite and options as ${runs[0]?.path}: one of them is stale. Run all the shards again.`,
    );
  const { shards } = first.sampling;
  for (let shard = 1; shard <= shards; shard++) {
    const holders = runs.filter((run) => (run.check?.shard ?? 1) === shard).map((run) => run.path);
    if (holders.length === 0)
      throw new InputError(`Shard ${shard}/${shards} is missing. Give "gate" the results of every shard.`);
    if (holders.length > 1)
      throw new InputError(`Shard ${shard}/${shards} is there twice: ${holders.join(' and ')}. Give it once.`);
  }
}

/** The trials of a check, or of all its shards, by the side that each was drawn for. */
export function checkEvidence(runs: readonly Run[], sampling: Evidence['sampling']): Evidence {
  const columns = new Map<string, Trial['column']>();
  const trials = runs.flatMap((run) => run.trials);
  for (const trial of runs.length > 1 ? trials : []) {
    const key = JSON.stringify(trial.column);
    trial.column = columns.get(key) ?? trial.column;
    columns.set(key, trial.column);
  }
  const side = (name: SideName): Trial[] => trials.filter((trial) => trial.column.side === name);
  const notes = [...new Set(runs.flatMap((run) => [...(run.check?.notes ?? []), ...run.notes]))];
  return {
    baseline: side('baseline'),
    candidate: side('candidate'),
    sampling,
    gaps: runs.flatMap((run) => run.check?.gaps ?? []),
    notes,
  };
}

/** The two sides in one labelled file, in two files, or in the results of a check. */
export function evidenceFrom(runs: readonly Run[], labels: Labels): Evidence {
  const [first, second] = runs as [Run, Run?];
  const sharded = runs.find((run) => run.check?.shard !== undefined)?.check;
  const check = sharded ?? (second ? undefined : first.check);
  if (check) {
    refuseBrokenShards(runs, check);
    return checkEvidence(runs, check.sampling);
  }
  if (runs.length > 2)
    throw new InputError('Give one results file, a baseline and a candidate, or the shards of one check.');
  const notes = [...new Set(runs.flatMap((run) => run.notes))];
  if (!second) {
    const { baseline = DEFAULT_LABELS.baseline, candidate = DEFAULT_LABELS.candidate } = labels;
    if (baseline === candidate)
      throw new InputError(`Both sides are "${baseline}". Name two different columns with --baseline and --candidate.`);
    return {
      baseline: labelled(first, first.trials, baseline, 'baseline'),
      candidate: labelled(first, first.trials, candidate, 'candidate'),
      notes,
    };
  }
  if (first.startedAt && first.startedAt === second.startedAt)
    notes.push(
      'Both files are from runs that began at the same moment. If they are one run, this shows nothing about a change.',
    );
  if (first.startedAt && second.startedAt && second.startedAt < first.startedAt)
    notes.push(
      'The candidate run is older than the baseline. Check the order of the files, and that the candidate is not stale.',
    );
  return {
    baseline: labelled(first, standingTrials(first), labels.baseline, 'baseline'),
    candidate: labelled(second, standingTrials(second), labels.candidate, 'candidate'),
    gaps: [
      ...(second.check?.gaps ?? []),
      ...baselineGaps(
        first,
        second.trials.map((trial) => trial.caseId),
      ),
    ],
    notes,
  };
}
