// One suite's share of a check's results.
import type { InputError } from '../core/errors.ts';
import type { Draw, Halt } from '../model/draw.ts';
import type { Gap } from '../model/finding.ts';
import type { Note } from '../model/note.ts';
import type { Spend } from '../model/spend.ts';
import type { Trial } from '../model/trial.ts';
import { type Background, Refusal } from '../model/verdict.ts';
import { type HistoryColumn, toHistoryColumns } from '../store/history.ts';
import type { AnyPart } from '../store/record.ts';
import { baselineGaps } from '../store/results.ts';
import { recalledBeside } from './earlier-trials.ts';
import { type JournaledSuite, spentOn } from './open.ts';
import type { CheckOptions } from './options.ts';
import type { PreparedSuite } from './prepare.ts';
import { refuseStop } from './rounds.ts';

export interface CheckedSuite {
  part: AnyPart;
  rows: number;
  lines(): AsyncIterable<string> | Iterable<string>;
  history: HistoryColumn[];
}

interface Drawn {
  trials: readonly Trial[];
  halt?: Halt;
  /** Those that were still wanted. */
  draws: readonly Draw[];
}

/** What the check learnt after the drawing. */
export interface Proof extends Pick<Background, 'doubts' | 'files' | 'causes'> {
  halt?: Halt;
  /** The cases that a halt left without the baseline's grade. */
  ungradedCases?: number;
}

function haltGaps(halt: Halt | undefined, cases: number, spend: Spend): Gap[] {
  refuseStop(halt);
  return halt && cases > 0 ? [{ kind: 'halted', reason: halt.reason, cases, spend }] : [];
}

export function toCheckedSuite(
  prepared: PreparedSuite,
  own: JournaledSuite,
  { trials, halt, draws: left }: Drawn,
  proof: Proof,
  { tag, history }: CheckOptions,
): CheckedSuite {
  const { suite, lineup, terms, selection, setups, sampling, stamp, cellsById, historyKey } = prepared;
  const { baseline, candidate, stored, baselinePolicy, untestedDependencies } = lineup;
  const { cells, notRun } = selection;
  const { awaitingReview } = candidate.plan;
  const [{ journal }, spend] = [own, spentOn(own)];
  const candidateIds = cells.filter(({ side }) => side === 'candidate').map(({ test }) => test.case.id);
  const notes: Note[] = [
    ...lineup.notes,
    ...(tag ? [{ kind: 'tag', tag } as const] : []),
    { kind: 'spend', spend, shard: stamp.shard },
    ...(awaitingReview > 0 ? [{ kind: 'awaiting_review', count: awaitingReview } as const] : []),
  ];
  const unsettled = new Set(left.map(({ cell }) => cellsById.get(cell)?.test.case.id)).size;
  const halts = [...haltGaps(halt, unsettled, spend), ...haltGaps(proof.halt, proof.ungradedCases ?? 0, spend)];
  const acrossCheckouts = baseline && baseline.checkout !== candidate.checkout;
  return {
    part: {
      suite,
      id: stamp.suite,
      shard: stamp.shard,
      startedAt: journal.state?.startedAt,
      spend,
      sampling,
      terms,
      gaps: [...(stored ? baselineGaps(stored, candidateIds) : []), ...halts],
      notes,
      background: {
        setups,
        acrossCheckouts,
        baselinePolicy,
        untestedDependencies,
        notRun,
        doubts: proof.doubts,
        files: proof.files,
        causes: proof.causes,
      },
      recalled: recalledBeside(prepared, journal, trials),
    },
    rows: journal.trials.length,
    lines: () => journal.lines(stamp, (cell) => cellsById.get(cell)?.test.rating),
    history: history && left.length === 0 ? toHistoryColumns(suite, trials, historyKey, setups) : [],
  };
}

export function toFailedSuite({ name, path, journal }: JournaledSuite, error: InputError): CheckedSuite {
  const rule = error instanceof Refusal ? error.rule : undefined;
  return {
    part: { suite: { name, path }, spend: journal.spent, error: error.message, rule },
    rows: 0,
    lines: () => [],
    history: [],
  };
}
