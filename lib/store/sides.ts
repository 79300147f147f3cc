// From saved results to the two sides of each suite.
import { InputError } from '../core/errors.ts';
import type { Note } from '../model/note.ts';
import type { Pair, Side, Trial } from '../model/trial.ts';
import type { Suite, SuiteTrials } from '../model/verdict.ts';
import { type ColumnSource, columnsWithin, labelled } from './columns.ts';
import type { AnyPart, FailedPart, Part } from './record.ts';
import { baselineGaps, inPathOrder, isSameSuite, type Saved, toSavedSide } from './results.ts';

/** A part of a check, and the file that holds its rows. */
export interface Held<T extends AnyPart = Part> {
  part: T;
  file: Saved;
}

/** One suite among saved results. `held` is each of its shards, or else the candidate's check, if it was one. */
export type SavedSuite =
  Omit<FailedPart, 'spend'> | { suite: Suite; trials: SuiteTrials; held: Held[]; candidate: Saved; drawn: boolean };

function distinctNotes(notes: readonly Note[]): Note[] {
  return [...new Map(notes.map((note) => [JSON.stringify(note), note])).values()];
}

/** The trials of a check of one suite, or of its shards, by the side that each was drawn for. */
export function trialsOfParts(held: readonly Held[], oneShard = false): SuiteTrials {
  const parts = held.map(({ part }) => part);
  const { suite, id, sampling, background } = parts[0] as Part;
  const own = held.flatMap(({ part, file }) => [
    ...part.recalled,
    ...file.trials.filter((trial) => trial.suite === id && trial.shard === part.shard),
  ]);
  const side = (name: Side): Trial[] => own.filter((trial) => trial.side === name);
  return {
    ...background,
    notRun: parts.flatMap((part) => part.background.notRun ?? []),
    causes: parts.some((part) => part.background.causes)
      ? parts.flatMap((part) => part.background.causes ?? [])
      : undefined,
    doubts: parts.flatMap((part) => part.background.doubts ?? []),
    files: (parts.find((part) => part.background.files?.wroteFiles) ?? parts[0])?.background.files,
    suite,
    baseline: side('baseline'),
    candidate: side('candidate'),
    sampling,
    oneShard,
    gaps: parts.flatMap(({ gaps }) => gaps),
    notes: distinctNotes(parts.flatMap(({ notes }) => notes)),
  };
}

function shardFault(held: readonly Held[]): string | undefined {
  const [{ part: first, file }] = held as [Held];
  const stranger = held.find(({ part }) => part.id !== first.id);
  if (stranger)
    return `${stranger.file.path} is not from the same suite and options as ${file.path}: one of them is stale. Run all the shards again.`;
  const { shards } = first.sampling;
  for (let shard = 1; shard <= shards; shard++) {
    const holders = held.filter(({ part }) => (part.shard ?? 1) === shard).map((each) => each.file.path);
    if (holders.length === 0) return `Shard ${shard}/${shards} is missing. Give "gate" the results of every shard.`;
    if (holders.length > 1)
      return `${shards > 1 ? `Shard ${shard}/${shards}` : 'The same check'} is there twice: ${holders.join(' and ')}. Give it once.`;
  }
  return undefined;
}

/** Each suite of these checks, with its shards together. */
export function suitesOfChecks(files: readonly Saved[]): SavedSuite[] {
  const plain = files.find(({ parts }) => !parts);
  if (plain)
    throw new InputError(
      `${plain.path} is a plain Promptfoo run, and the others are checks. Give the folders that "check" wrote.`,
    );
  const all = inPathOrder(files).flatMap((file) => (file.parts ?? []).map((part) => ({ part, file })));
  const sharded = all.some(({ part }) => 'shard' in part && part.shard !== undefined);
  // Shards of one suite must all agree. Whole checks stand each on its own.
  const partKey = ({ part }: Held<AnyPart>): unknown =>
    'id' in part && part.shard === undefined ? part.id : sharded ? part.suite.path : part;
  return [...Map.groupBy(all, partKey).values()].map((same): SavedSuite => {
    const { suite } = (same[0] as Held<AnyPart>).part;
    const failed = same.map(({ part }) => part).find((part): part is FailedPart => 'error' in part);
    if (failed) return failed;
    const held = (same as Held[]).sort((a, b) => (a.part.shard ?? 0) - (b.part.shard ?? 0));
    const error = shardFault(held);
    return error
      ? { suite, error }
      : { suite, trials: trialsOfParts(held), held, candidate: (held[0] as Held).file, drawn: true };
  });
}

function toColumnSource(name: string, trials: readonly Trial[]): ColumnSource<Trial['column']> {
  return { name, columns: [...new Set(trials.map(({ column }) => column))] };
}

function within(trials: readonly Trial[], columns: readonly Trial['column'][]): Trial[] {
  return trials.filter(({ column }) => columns.includes(column));
}

function oneFile(file: Saved, labels: Pair<string>): SavedSuite {
  const { path, trials, setup, notes } = file;
  const { baseline, candidate } = columnsWithin(toColumnSource(path, trials), labels, 'give two files');
  const suite = { name: path };
  const sides = { baseline: within(trials, baseline), candidate: within(trials, candidate) };
  return {
    suite,
    trials: { suite, ...sides, setups: { baseline: setup, candidate: setup }, notes },
    held: [],
    candidate: file,
    drawn: false,
  };
}

function twoFiles(first: Saved, second: Saved, labels: Pair<string>): SavedSuite {
  const after = toSavedSide(second);
  const before = toSavedSide(first, after.part?.suite);
  if (before.part && after.part && !isSameSuite(before.part.suite, after.part.suite))
    throw new InputError(
      `${first.path} is a check of ${before.part.suite.path}, and ${second.path} of ${after.part.suite.path}, so neither is the other's baseline. For one verdict over both, use "gate --all".`,
    );
  const side = ({ path, trials }: typeof after, name: Side): Trial[] => {
    const label = labels[name];
    return label === undefined
      ? trials
      : within(trials, labelled(toColumnSource(path, trials), label, `Name one with --${name}.`));
  };
  const notes = [...first.notes, ...second.notes];
  if (first.timestamp && first.timestamp === second.timestamp) notes.push({ kind: 'same_moment' });
  if (first.timestamp && second.timestamp && second.timestamp < first.timestamp)
    notes.push({ kind: 'older_candidate' });
  const suite = after.part?.suite ?? { name: second.path };
  const ofChecks = before.part && after.part;
  const trials = {
    suite,
    baseline: side(before, 'baseline'),
    candidate: side(after, 'candidate'),
    // A check and a plain file describe one provider in different words, so only like is set beside like.
    setups: {
      baseline: ofChecks ? before.part?.background.setups?.candidate : first.setup,
      candidate: ofChecks ? after.part?.background.setups?.candidate : second.setup,
    },
    gaps: [
      ...after.gaps,
      ...baselineGaps(
        before,
        after.trials.map((trial) => trial.case.id),
      ),
    ],
    notes: distinctNotes(notes),
    waived: after.part?.background.waived?.filter((demand) => demand === 'proof'),
  };
  return {
    suite,
    trials,
    held: after.part ? [{ part: after.part, file: second }] : [],
    candidate: second,
    drawn: false,
  };
}

/** The suites in one labelled file, in a baseline and a candidate, or in the results of checks. */
export function suitesIn(files: readonly Saved[], labels: Pair<string> & { all?: boolean }): SavedSuite[] {
  const [first, second] = files as [Saved, Saved?];
  const sharded = files.some(({ parts }) => parts?.some((part) => 'shard' in part && part.shard !== undefined));
  if (labels.all || sharded || (!second && first.parts)) return suitesOfChecks(files);
  if (files.length > 2)
    throw new InputError(
      'Give one results file, a baseline and a candidate, or the shards of one check. For one verdict over several checks, use "gate --all".',
    );
  return [second ? twoFiles(first, second, labels) : oneFile(first, labels)];
}
