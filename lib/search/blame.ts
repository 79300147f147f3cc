// Which edit, or else which commit, broke each case. A cause is named only when fresh pairs confirm it.
import type { Cause, Edit } from '../model/cause.ts';
import type { CaseResult } from '../model/comparison.ts';
import type { Trial } from '../model/trial.ts';
import type { Undoable } from './edits.ts';
import {
  type Confirmation,
  confirm,
  type Differs,
  likelihood,
  locate,
  type Needed,
  narrow,
  type Outcomes,
  settle,
} from './locate.ts';
import type { Probe, Search } from './steps.ts';
import type { Target } from './targets.ts';

const [TRIALS_A_STEP, MOST_STEPS] = [3, 30];
/** Each commit that is tried keeps a whole Promptfoo in memory. */
const MOST_COMMIT_STEPS = 10;
/** So many searches start anew, and so many cases are tried with a cause that is known. Each costs calls. */
const [MOST_SEARCHES, MOST_TARGETS] = [5, 20];
/** With every edit undone: the odds at which the case is taken to work again, or to be still broken. */
const ODDS = { works: 10, broken: 100, mostTrials: 12 };

export interface Suspects {
  targets: readonly Target[];
  edits(result: CaseResult): readonly Undoable[];
  /** The branch's commits, oldest first. The last is the working tree, which is the candidate itself. */
  commits: readonly Edit[];
}

/** A version of the candidate: with these edits undone, or with only so many of the commits. */
type Version = { undone: readonly string[] } | { commits: number };

interface Found extends Confirmation {
  /** The version that works, and the one beside it that does not. */
  versions: readonly [Version, Version];
  edits: Edit[];
}

function cellOn(trials: readonly Trial[]): string {
  return trials.find(({ cell }) => cell)?.cell ?? '';
}

class Inquiry {
  readonly #target: Target;
  readonly #suspects: Suspects;
  readonly #edits: Map<string, Edit>;
  #turn = 0;

  constructor(target: Target, suspects: Suspects) {
    this.#target = target;
    this.#suspects = suspects;
    this.#edits = new Map(target.cases.flatMap(suspects.edits).map(({ key, edit }) => [key, edit]));
  }

  get hasSuspects(): boolean {
    return this.#edits.size + this.#suspects.commits.length > 0;
  }

  #probe(result: CaseResult, version: Version): Probe {
    const { commits, edits } = this.#suspects;
    const cell = cellOn(result.candidate.all);
    if ('commits' in version)
      return version.commits === 0
        ? { cell: cellOn(result.baseline.all) }
        : { cell, commit: version.commits < commits.length ? commits[version.commits - 1]?.commit : undefined };
    const undos = edits(result).flatMap(({ key, undo }) => (version.undone.includes(key) ? undo : []));
    const rewrite = {
      texts: undos.flatMap(({ texts = [] }) => texts),
      parts: undos.flatMap(({ parts = [] }) => parts),
    };
    return undos.length > 0 ? { cell, rewrite } : { cell };
  }

  /** So many trials of each version, on the same cases. */
  *#try(versions: readonly Version[], count = TRIALS_A_STEP): Search<Outcomes> {
    const { cases, passes } = this.#target;
    const chosen = Array.from({ length: count }, () => cases[this.#turn++ % cases.length] as CaseResult);
    return (yield versions.flatMap((version) => chosen.map((result) => this.#probe(result, version)))).map(passes);
  }

  #confirm(versions: Found['versions']): Search<Confirmation> {
    return confirm(TRIALS_A_STEP, (count) => this.#try(versions, count));
  }

  /** Whether a cause that was found for another case holds here too. */
  *retry(found: Found): Search<Found | undefined> {
    const [works] = found.versions;
    if ('undone' in works && !works.undone.every((key) => this.#edits.has(key))) return undefined;
    if (!(yield* this.#works(works))) return undefined;
    // Of several edits, this case may need only one undone.
    if ('undone' in works && works.undone.length > 1) return this.#toFound(yield* settle(works.undone, this.#mends));
    const confirmation = yield* this.#confirm(found.versions);
    return confirmation.isConfirmed ? { ...found, ...confirmation } : undefined;
  }

  *#works(version: Version): Search<boolean> {
    const { good, bad } = this.#target.rates;
    for (let outcomes: Outcomes = []; ; ) {
      outcomes = [...outcomes, ...(yield* this.#try([version]))];
      const odds = likelihood(outcomes, good) / likelihood(outcomes, bad);
      if (odds >= ODDS.works || odds <= 1 / ODDS.broken || outcomes.length >= ODDS.mostTrials)
        return odds > 1 / ODDS.works;
    }
  }

  readonly #mends: Differs = (more, fewer) => this.#confirm([{ undone: more }, { undone: fewer }]);

  #toFound(needed: Needed | undefined): Found | undefined {
    const edits = needed?.keys.flatMap((key) => this.#edits.get(key) ?? []) ?? [];
    return needed && { ...needed.confirmation, versions: [{ undone: needed.keys }, { undone: [] }], edits };
  }

  *searchEdits(): Search<Found | undefined> {
    const keys = [...this.#edits.keys()];
    if (keys.length > 1 && !(yield* this.#works({ undone: keys }))) return undefined;
    const propose = (left: readonly string[], out: readonly string[]): Search<number> =>
      locate(left.length, this.#target.rates, MOST_STEPS, (made) =>
        this.#try([{ undone: [...out, ...left.slice(made)] }]),
      );
    return this.#toFound(yield* narrow(keys, propose, this.#mends));
  }

  /** A commit at which the case cannot be run is searched together with the next. */
  *searchCommits(): Search<Found | undefined> {
    const { commits } = this.#suspects;
    const stops = [...commits.keys(), commits.length];
    for (let skipped = 0; stops.length > 1 && skipped <= MOST_COMMIT_STEPS; skipped++) {
      const unusable = new Set<number>();
      const place = yield* locate(stops.length - 1, this.#target.rates, MOST_COMMIT_STEPS, (made) =>
        this.#tryStop(stops[made] ?? 0, unusable),
      );
      if (unusable.size > 0) {
        for (const stop of unusable) stops.splice(stops.indexOf(stop), 1);
        continue;
      }
      const versions = [{ commits: stops[place] ?? 0 }, { commits: stops[place + 1] ?? 0 }] as const;
      const confirmation = yield* this.#confirm(versions);
      return confirmation.isConfirmed
        ? { ...confirmation, versions, edits: commits.slice(stops[place], stops[place + 1]) }
        : undefined;
    }
    return undefined;
  }

  *#tryStop(commits: number, unusable: Set<number>): Search<Outcomes> {
    const outcomes = unusable.size > 0 ? [] : yield* this.#try([{ commits }]);
    if (unusable.size === 0 && outcomes.every((passed) => passed === undefined)) unusable.add(commits);
    return outcomes;
  }
}

function toCauses(targets: readonly Target[], answers: ReadonlyMap<Target, Found | Cause['why']>): Cause[] {
  const keyFor = (target: Target): string => {
    const answer = answers.get(target) ?? 'stopped';
    return typeof answer === 'string' ? answer : JSON.stringify(answer.versions);
  };
  return [...Map.groupBy(targets, keyFor)].map(([why, same]): Cause => {
    const cases = [...new Set(same.flatMap((target) => target.cases.map(({ id }) => id)))];
    const found = same.map((target) => answers.get(target)).filter((answer) => typeof answer === 'object');
    const total = (side: 'better' | 'worse'): Confirmation['better'] =>
      found.reduce(
        (all, each) => ({ passes: all.passes + each[side].passes, trials: all.trials + each[side].trials }),
        { passes: 0, trials: 0 },
      );
    if (!found[0]) return { cases, status: 'not_found', edits: [], why: why as Cause['why'] };
    return { cases, status: 'confirmed', edits: found[0].edits, with: total('worse'), without: total('better') };
  });
}

/** The search, and what it has found so far, which a cap may leave unfinished. */
export function blame(suspects: Suspects): { search: Search<void>; causes(): Cause[] } {
  const answers = new Map<Target, Found | Cause['why']>();
  function* search(): Search<void> {
    const known: Found[] = [];
    let searches = 0;
    for (const [index, target] of suspects.targets.entries()) {
      const inquiry = new Inquiry(target, suspects);
      let found: Found | undefined;
      for (const other of index < MOST_TARGETS ? known : []) found ??= yield* inquiry.retry(other);
      if (found || index >= MOST_TARGETS || searches === MOST_SEARCHES || !inquiry.hasSuspects) {
        answers.set(target, found ?? (inquiry.hasSuspects ? 'not_searched' : 'nothing_to_undo'));
        continue;
      }
      searches++;
      found = (yield* inquiry.searchEdits()) ?? (yield* inquiry.searchCommits());
      if (found) known.push(found);
      answers.set(target, found ?? 'no_single_edit');
    }
  }
  return { search: search(), causes: () => toCauses(suspects.targets, answers) };
}
