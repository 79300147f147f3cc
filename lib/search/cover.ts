// Which rules of a prompt a suite guards. "Guarded" rests on fresh pairs, and "unguarded" on a check that passed.
import { nextDraws } from '../gate/allocate.ts';
import { chooseSampling } from '../gate/drawing/sampling.ts';
import { gate } from '../gate/gate.ts';
import type { RuleCoverage } from '../model/coverage.ts';
import type { Cell, Draw } from '../model/draw.ts';
import type { Policy } from '../model/policy.ts';
import { SIDES, type Trial } from '../model/trial.ts';
import type { SuiteTrials, SuiteVerdict } from '../model/verdict.ts';
import { confirm, type Differs, locate, narrow, type Outcomes } from './locate.ts';
import type { Probe, Search } from './steps.ts';
import { listTargets, type Target } from './targets.ts';

/** What a case is taken to pass at, with the rules that it needs and without one of them. */
const RATES = { good: 0.95, bad: 0.12 };
/** A prompt needs many searches, so their steps are smaller than those of `--blame`, which saves calls and adds rounds. */
const [PAIRS_A_ROUND, MOST_STEPS] = [2, 30];
/** So many cases are tried at once. With more, a rule that all of them need would be paid for by each. */
const CASES_A_ROUND = 4;
/** Each check costs as much as one that a person runs. */
const MOST_CHECKS = 7;

export interface CoveredCase {
  /** Its trial with the whole prompt. */
  first: Trial;
  rules: readonly string[];
}

type Finding = Pick<RuleCoverage, 'status' | 'cases'>;

function passed(trial: Trial | undefined): boolean | undefined {
  return trial && trial.outcome === 'pass';
}

export function withoutRules(cell: string, deleted: readonly string[]): Probe {
  return deleted.length > 0 ? { cell, rewrite: { texts: deleted.map((find) => ({ find, put: '' })) } } : { cell };
}

export class Cover {
  /** By the rule's text. A rule that is not here is undecided. */
  readonly found = new Map<string, Finding>();
  readonly #cases: readonly CoveredCase[];
  readonly #policy: Policy;

  /** Of the suite's policy, only what says which falls count is used. Its limits say nothing of a rule. */
  constructor(cases: readonly CoveredCase[], { slices, ignoreScores, maxErrorRate }: Policy) {
    this.#cases = cases;
    this.#policy = { slices, ignoreScores, maxErrorRate, minPassRate: 0 };
  }

  #open(rules: readonly string[]): string[] {
    return rules.filter((rule) => !this.found.has(rule));
  }

  #probe({ first, rules }: CoveredCase, deleted: readonly string[]): Probe {
    return withoutRules(
      first.cell ?? '',
      rules.filter((rule) => deleted.includes(rule)),
    );
  }

  /** Whether it found which of the suspects these cases need. */
  *#search(
    cases: readonly CoveredCase[],
    suspects: readonly string[],
    { rates, passes }: Omit<Target, 'cases'>,
  ): Search<boolean> {
    let turn = 0;
    const probes = (versions: readonly (readonly string[])[], count: number): Probe[] => {
      const chosen = Array.from({ length: count }, () => cases[turn++ % cases.length] as CoveredCase);
      return versions.flatMap((deleted) => chosen.map((each) => this.#probe(each, deleted)));
    };
    function* run(versions: readonly (readonly string[])[], count: number): Search<Outcomes> {
      return (yield probes(versions, count)).map(passes);
    }
    const breaks: Differs = (more, fewer) => confirm(PAIRS_A_ROUND, (count) => run([fewer, more], count));
    function* propose(left: readonly string[], out: readonly string[]): Search<number | undefined> {
      // After a miss, the failures that began the search may well have been a flaky case's own.
      if (out.length > 0 && (yield* run([suspects], 3)).filter(Boolean).length >= 2) return undefined;
      return yield* locate(left.length, rates, MOST_STEPS, (made) => run([[...out, ...left.slice(0, made)]], 1));
    }
    const needed = yield* narrow(suspects, propose, breaks);
    const ids = cases.map(({ first }) => first.case.id);
    for (const rule of needed?.keys ?? [])
      this.found.set(rule, { status: needed?.keys.length === 1 ? 'guarded' : 'together', cases: ids });
    return needed !== undefined;
  }

  /** Those that do not get by without the open rules: they fail twice, or once and then two of three times more. */
  *#screen(cases: readonly CoveredCase[]): Search<CoveredCase[]> {
    const draw = (some: readonly CoveredCase[], count: number): Probe[] =>
      some.flatMap((each) => Array<Probe>(count).fill(this.#probe(each, this.#open(each.rules))));
    const failures = (trials: readonly (Trial | undefined)[], index: number, count: number): number =>
      trials.slice(index * count, (index + 1) * count).filter((trial) => passed(trial) === false).length;
    const first = yield draw(cases, 2);
    const doubtful = cases.filter((_, index) => failures(first, index, 2) === 1);
    const more = yield draw(doubtful, 3);
    return cases.filter(
      (each, index) =>
        failures(first, index, 2) === 2 || (doubtful.includes(each) && failures(more, doubtful.indexOf(each), 3) >= 2),
    );
  }

  /** An ordinary check, whose candidate lacks these rules. It also gives those that were really deleted. */
  *#check(deleted: readonly string[]): Search<{ verdict: SuiteVerdict; reached: Set<string> }> {
    const cases = this.#cases;
    const cells = SIDES.flatMap((side) =>
      cases.map(({ first }, index): Cell => ({ id: `${index} ${side}`, side, highRisk: first.case.risk === 'high' })),
    );
    const caseFor = ({ cell }: Draw): CoveredCase => cases[Number.parseInt(cell, 10)] as CoveredCase;
    // The trials with the whole prompt were drawn before any result was known, so they can be the baseline's first.
    const baseline = cases.map(
      ({ first }, index): Trial => ({ ...first, cell: `${index} baseline`, side: 'baseline', round: 0 }),
    );
    const sides = { baseline, candidate: [] as Trial[] };
    const trials: SuiteTrials = { suite: { name: '' }, ...sides, sampling: chooseSampling('drawn', {}, this.#policy) };
    const terms = { policy: this.#policy, approvals: [] };
    const reached = new Set<string>();
    for (
      let draws = nextDraws(trials, cells, terms);
      draws.length > 0;
      draws = nextDraws(trials, cells, terms, draws)
    ) {
      const probes = draws.map((draw) => this.#probe(caseFor(draw), draw.side === 'candidate' ? deleted : []));
      const drawn = yield probes;
      for (const [index, draw] of draws.entries()) {
        const trial = drawn[index] ?? { ...caseFor(draw).first, outcome: 'error', checks: [] };
        sides[draw.side].push({ ...trial, ...draw });
        for (const [place, { find }] of probes[index]?.rewrite?.texts?.entries() ?? [])
          if (drawn[index]?.unmatched?.includes(place) === false) reached.add(find);
      }
    }
    return { verdict: gate(trials, terms), reached };
  }

  /** Whether a search on the cases that held a check up found any rule. */
  *#explain(verdict: SuiteVerdict, deleted: readonly string[]): Search<boolean> {
    const findings = verdict.findings.map((finding) => ({ ...finding, effect: 'block' as const }));
    let hasFound = false;
    for (const target of listTargets({ ...verdict, findings })) {
      const cases = this.#cases.filter(({ first }) => target.cases.some(({ id }) => id === first.case.id));
      const suspects = this.#open(deleted).filter((rule) => cases.some(({ rules }) => rules.includes(rule)));
      // A rule that was just found may be all that this case lacked.
      const again = hasFound
        ? (yield Array<Probe>(3).fill(this.#probe(cases[0] as CoveredCase, suspects))).map(target.passes)
        : [];
      if (again.filter(Boolean).length < 2 && (yield* this.#search(cases, suspects, target))) hasFound = true;
    }
    return hasFound;
  }

  *search(): Search<void> {
    const waiting = this.#cases.filter(({ first }) => first.outcome === 'pass');
    while (waiting.length > 0) {
      const [suspect, ...others] = yield* this.#screen(
        waiting.splice(0, CASES_A_ROUND).filter(({ rules }) => this.#open(rules).length > 0),
      );
      // Each is screened again, because the rule that is found next may be the one that it lacked.
      waiting.unshift(...others);
      if (suspect && (yield* this.#search([suspect], this.#open(suspect.rules), { rates: RATES, passes: passed })))
        waiting.unshift(suspect);
    }
    const groups = [[...new Set(this.#cases.flatMap(({ rules }) => rules))]];
    for (let checks = 0; checks < MOST_CHECKS && groups.length > 0; ) {
      const deleted = this.#open(groups.shift() ?? []);
      if (deleted.length === 0) continue;
      checks++;
      const { verdict, reached } = yield* this.#check(deleted);
      if (verdict.verdict === 'pass')
        for (const rule of reached) this.found.set(rule, { status: 'unguarded', cases: [] });
      else if (yield* this.#explain(verdict, deleted)) groups.unshift(deleted);
      // Many rules may hold a case up that no two or three of them do.
      else if (deleted.length > 1) groups.push(deleted.slice(0, deleted.length / 2), deleted.slice(deleted.length / 2));
    }
  }
}
