// Whether a candidate behaves as production does. The yardstick is how often production agrees with itself.
import type { Likeness } from '../../model/backtest.ts';
import { Bet } from '../../stats/betting.ts';
import { SLACK, sum } from '../../stats/summary.ts';

/** The chance that an identical candidate is called changed, over all questions. */
const ALPHA = 0.01;
/** At this evidence a candidate that is past the margin is called the same one time in twenty. */
const SAME = 20;
/** A category has few requests, so only a large change can be ruled out in it. */
const CATEGORY_MARGIN = 0.25;
/** From what suits a model that agrees with itself two times in three, to what suits a steady one. */
const STAKES = { differs: [0.15, 0.45, 0.6, 0.8], isClose: [0.12, 0.3, 0.45, 0.8] };
/** Most of α goes where a change most often shows first. An aspect that never varies in the log shows one soon anyway. */
const WEIGHTS = { new: 5, lost: 1, all: 3, categories: 1, varied: 30, steady: 1 };

/** `new`: the candidate says what production would not. `lost`: production says what the candidate would not. */
const DIRECTIONS = ['new', 'lost'] as const;

/** How far one side agrees with itself on a request, and how far the other side agrees with it. */
export type OwnAndCross = Record<(typeof DIRECTIONS)[number], [own: number, cross: number]>;

/** From the recorded answer, production's new one and two of the candidate's. Undefined agrees with anything. */
export function agreementAmong(...[recorded, again, first, second]: (string | undefined)[]): OwnAndCross {
  const same = (a: string | undefined, b: string | undefined): number =>
    Number(a === undefined || b === undefined || a === b);
  return {
    new: [same(again, recorded), (same(first, recorded) + same(second, recorded)) / 2],
    lost: [same(first, second), (same(first, again) + same(second, again)) / 2],
  };
}

class Question {
  status: Likeness = 'undecided';
  readonly #differs = new Bet(STAKES.differs);
  readonly #isClose = new Bet(STAKES.isClose);
  #own = 0;
  #cross = 0;
  readonly terms;

  constructor(terms: {
    aspect: string;
    direction: keyof OwnAndCross;
    category?: string;
    margin: number;
    alpha: number;
  }) {
    this.terms = terms;
  }

  add([own, cross]: OwnAndCross['new']): void {
    const { margin, alpha } = this.terms;
    this.#own += own;
    this.#cross += cross;
    this.#differs.add(own, cross);
    this.#isClose.add(cross, (1 - margin) * own);
    if (this.#differs.wealth >= 1 / alpha && this.#own - this.#cross >= margin * this.#own - SLACK)
      this.status = 'changed';
    else if (this.#isClose.wealth >= SAME) this.status = 'same';
  }
}

/** The aspects and the categories are fixed from the recording, before any call. */
export class Comparison {
  readonly #questions: Question[];
  #open: Question[];

  constructor(aspects: readonly { name: string; varies: boolean }[], categories: readonly string[], within: number) {
    const groups = [
      { margin: within, weight: WEIGHTS.all },
      ...categories.map((category) => ({
        category,
        margin: Math.max(within, CATEGORY_MARGIN),
        weight: WEIGHTS.categories / categories.length,
      })),
    ];
    const asked = aspects.flatMap(({ name: aspect, varies }) =>
      groups.flatMap((group) =>
        DIRECTIONS.map((direction) => ({
          ...group,
          aspect,
          direction,
          weight: group.weight * WEIGHTS[direction] * WEIGHTS[varies ? 'varied' : 'steady'],
        })),
      ),
    );
    const total = sum(asked.map(({ weight }) => weight));
    this.#questions = asked.map(({ weight, ...terms }) => new Question({ ...terms, alpha: (ALPHA * weight) / total }));
    this.#open = this.#questions;
  }

  #openIn(categories: readonly string[]): Question[] {
    return this.#open.filter(({ terms: { category } }) => category === undefined || categories.includes(category));
  }

  /** The aspects on which a request of these categories could still teach something. */
  wanted(categories: readonly string[]): string[] {
    return this.#openIn(categories).map(({ terms }) => terms.aspect);
  }

  /** An aspect with no agreement could not be read on this request. The first change ends all questions. */
  add(categories: readonly string[], agreements: ReadonlyMap<string, OwnAndCross | undefined>): void {
    for (const question of this.#openIn(categories)) {
      const agreement = agreements.get(question.terms.aspect);
      if (agreement) question.add(agreement[question.terms.direction]);
    }
    const hasChanged = this.#open.some(({ status }) => status === 'changed');
    this.#open = hasChanged ? [] : this.#open.filter(({ status }) => status === 'undecided');
  }

  /** For an aspect that turns out to have nothing that can compare it. */
  giveUp(aspect: string): void {
    for (const question of this.#on(aspect)) question.status = 'undecided';
    this.#open = this.#open.filter(({ terms }) => terms.aspect !== aspect);
  }

  #on(aspect: string | undefined): Question[] {
    return this.#questions.filter(({ terms }) => aspect === undefined || terms.aspect === aspect);
  }

  /** Of one aspect, or of all. */
  verdict(aspect?: string): Likeness {
    const questions = this.#on(aspect);
    if (questions.some(({ status }) => status === 'changed')) return 'changed';
    return questions.every(({ status }) => status === 'same') ? 'same' : 'undecided';
  }

  changedIn(aspect: string): string | undefined {
    return this.#on(aspect).find(({ status }) => status === 'changed')?.terms.category;
  }
}
