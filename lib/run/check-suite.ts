// One suite's part of a check: load it, begin or resume its journal, and draw until the gate is satisfied.

import type { NamedSuite } from '../checkout/suites.ts';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { toList } from '../core/json.ts';
import { samplingOf } from '../gate/drawing/sampling.ts';
import type { Setup } from '../model/change.ts';
import type { Draw, Halt, Sampling } from '../model/draw.ts';
import type { Gap } from '../model/finding.ts';
import type { Note } from '../model/note.ts';
import type { Terms } from '../model/policy.ts';
import type { Spend } from '../model/spend.ts';
import type { Pair, Trial } from '../model/trial.ts';
import type { SuiteTrials } from '../model/verdict.ts';
import { entriesIn } from '../promptfoo/results/read.ts';
import type { PlannedCell } from '../promptfoo/runner/plan.ts';
import { PromptfooRunner } from '../promptfoo/runner/runner.ts';
import { type HistoryColumn, historyOf, recall, stillServed } from '../store/history.ts';
import type { Journal } from '../store/journal.ts';
import type { Part } from '../store/record.ts';
import { baselineGaps } from '../store/results.ts';
import { resolveTerms } from '../store/terms.ts';
import type { Hosts } from './hosts.ts';
import { cellFingerprint, identityOf, setupOf, sideFingerprint } from './identity.ts';
import { type Lineup, lineUp, type Surroundings } from './lineup.ts';
import { describeRound } from './progress.ts';
import { drawUntil, refuseStop, untilDecided } from './rounds.ts';
import { type Selection, select } from './selection.ts';

export interface SuiteContext extends Surroundings {
  journal: Journal;
  suites: number;
  startedAt: string;
  /** What all the suites have spent. */
  spent(): Spend;
  archivePreviousJournals(): Promise<void>;
  /** Called once the journal is known to be usable, and before any call. */
  onAccepted(): Promise<void>;
}

interface PreparedSuite {
  lineup: Lineup;
  terms: Terms;
  selection: Selection;
  setups: Pair<Setup>;
  sampling: Sampling;
  /** The same in every shard. */
  id: string;
  /** Of this shard's journal. */
  identity: string;
}

export interface CheckedSuite {
  part: Part;
  rows: number;
  lines(): AsyncIterable<string>;
  history: HistoryColumn[];
}

async function* storedRows(
  { saved, chosen }: NonNullable<Lineup['stored']>,
  { keeps }: Selection,
): AsyncGenerator<string> {
  const wanted = new Set(chosen.filter((trial) => keeps(trial.case)));
  let position = 0;
  for await (const { restamped } of entriesIn(saved.path)) {
    const trial = saved.trials[position++] as Trial;
    if (wanted.has(trial))
      yield `${restamped({ side: 'baseline', purpose: 'screen', round: 0, cell: undefined, column: trial.column })}\n`;
  }
}

function haltGaps(halt: Halt | undefined, left: readonly Draw[], cells: readonly PlannedCell[], spend: Spend): Gap[] {
  refuseStop(halt);
  const wanted = new Set(left.map(({ cell }) => cell));
  const cases = new Set(cells.filter(({ id }) => wanted.has(id)).map(({ test }) => test.case.id)).size;
  return halt && cases > 0 ? [{ kind: 'halted', reason: halt.reason, cases, spend }] : [];
}

async function setupsOf(
  { baseline, candidate, stored }: Lineup,
  { home, options }: Surroundings,
  approvalsFile: string | undefined,
): Promise<Pair<Setup>> {
  const apart = [options.out, options.history, options.policy, approvalsFile].filter((path) => path !== undefined);
  return {
    baseline: baseline ? await setupOf(baseline, home, apart) : stored?.part?.background.setups?.candidate,
    candidate: await setupOf(candidate, home, apart),
  };
}

/** Loads the suite, and refuses a journal that was begun with another. It calls no model, and writes nothing. */
export async function prepareSuite(named: NamedSuite, hosts: Hosts, context: SuiteContext): Promise<PreparedSuite> {
  const { options, journal } = context;
  const lineup = await lineUp(named, hosts, context);
  const { plan } = lineup.candidate;
  const { terms, approvalsFile } = await resolveTerms(
    { policy: plan.policy, folder: plan.folder, source: named.file },
    options,
  );
  const selection = select(lineup, options);
  const setups = await setupsOf(lineup, context, approvalsFile);

  const sampling = samplingOf(
    lineup.stored ? 'stored' : lineup.baseline ? 'drawn' : 'none',
    options,
    terms.policy,
    context.suites,
  );
  const id = identityOf(named.path, lineup, setups, sampling);
  const identity = fingerprint([id, options.shard]);
  if (journal.state && journal.state.identity !== identity)
    throw new InputError(
      `The suite or the options have changed since the check in ${journal.folder}, so its trials are stale. Run without --resume.`,
    );
  return { lineup, terms, selection, setups, sampling, id, identity };
}

export async function checkSuite(named: NamedSuite, hosts: Hosts, context: SuiteContext): Promise<CheckedSuite> {
  const { options, watcher, journal } = context;
  const prepared = await prepareSuite(named, hosts, context);
  const { lineup, terms, selection, setups, sampling, id, identity } = prepared;
  const suite = { name: named.name, path: named.path };
  const { plan } = lineup.candidate;
  const { cells } = selection;
  const shard = options.shard?.[0];

  const byId = new Map(cells.map((cell) => [cell.id, cell]));
  const surroundings = {
    baseline: lineup.baseline && sideFingerprint(lineup.baseline, setups.baseline),
    candidate: sideFingerprint(lineup.candidate, setups.candidate),
  };
  const keyOf = (cell: string): string | undefined => {
    const found = byId.get(cell);
    return found && cellFingerprint(found, surroundings[found.side] ?? '');
  };
  // A block always rests on fresh trials, and these settings can block on the first ones.
  const mayRecall = !sampling.balanced && terms.policy.maxCostIncrease === undefined;
  if (!journal.state) {
    const recalled =
      options.history && mayRecall
        ? await recall(
            options.history,
            cells.filter(({ side }) => side === 'baseline'),
            keyOf,
          )
        : [];
    await context.archivePreviousJournals();
    await journal.begin(
      { identity, startedAt: context.startedAt, recalled },
      lineup.stored && storedRows(lineup.stored, selection),
    );
  }
  await journal.load({ slices: toList(terms.policy.slices) });
  await context.onAccepted();

  const stamp = { suite: id, shard };
  const recalledBeside = (drawn: readonly Trial[]): Trial[] =>
    stillServed(mayRecall ? (journal.state?.recalled ?? []) : [], drawn).map((trial) => ({ ...trial, ...stamp }));
  const splitSides = (drawn: readonly Trial[]): SuiteTrials => {
    const { baseline = [], candidate = [] } = Object.groupBy(
      [...recalledBeside(drawn), ...drawn],
      ({ side }) => side ?? 'none',
    );
    return { suite, baseline, candidate, sampling };
  };
  const { maxCalls, maxCost, maxConcurrency } = options;
  const runner = new PromptfooRunner({
    hosts: hosts.all,
    store: journal,
    stamp,
    caps: { maxCalls, maxCost },
    spent: context.spent,
    onSpend: watcher.onSpend,
    maxConcurrency,
  });
  const {
    trials,
    halt,
    draws: left,
  } = await drawUntil(runner, {
    trials: [...journal.trials],
    next: untilDecided(cells, terms, splitSides),
    onRound: ({ draws }) =>
      watcher.onRound(
        describeRound(draws, new Set(draws.map(({ cell }) => byId.get(cell)?.test.case.id)).size),
        context.spent(),
      ),
  });
  watcher.signal.throwIfAborted();

  const candidateIds = cells.filter(({ side }) => side === 'candidate').map(({ test }) => test.case.id);
  const gaps = [
    ...(lineup.stored ? baselineGaps(lineup.stored, candidateIds) : []),
    ...haltGaps(halt, left, cells, journal.spent),
  ];
  const notes: Note[] = [
    ...lineup.notes,
    ...(options.tag ? [{ kind: 'tag', tag: options.tag } as const] : []),
    { kind: 'spend', spend: journal.spent, shard },
    ...(plan.awaitingReview > 0 ? [{ kind: 'awaiting_review', count: plan.awaitingReview } as const] : []),
  ];
  const { baselinePolicy, untestedDependencies } = lineup;
  const acrossCheckouts = lineup.baseline && lineup.baseline.checkout !== lineup.candidate.checkout;
  const background = { setups, acrossCheckouts, baselinePolicy, untestedDependencies, notRun: selection.notRun };
  const startedAt = journal.state?.startedAt ?? context.startedAt;
  return {
    part: {
      suite,
      id,
      shard,
      startedAt,
      spend: journal.spent,
      sampling,
      terms,
      gaps,
      notes,
      background,
      recalled: recalledBeside(trials),
    },
    rows: journal.trials.length,
    lines: () => journal.lines(stamp, (cell) => byId.get(cell)?.test.rating),
    history: options.history && left.length === 0 ? historyOf(suite, trials, keyOf, setups) : [],
  };
}
