import { tally } from '../gate/compare.ts';
import { nextReruns } from '../gate/reruns.ts';
import type { SideName, Trial } from '../model/trial.ts';
import type { Draw } from '../promptfoo/runner/orders.ts';
import type { Journal } from './journal.ts';
import type { Setup, Unit } from './setup.ts';

/** Trials that one side still needs. */
export interface Need extends Omit<Unit, 'repeat'> {
  prompt?: string;
  count: number;
  fresh: boolean;
}

const place = (side: SideName | undefined, test: number | undefined, provider: string): string =>
  `${side} ${test} ${provider}`;

/** What the first pass still lacks. An errored trial does not count, so it is drawn again. */
export function firstPassNeeds({ units }: Setup, journal: Journal): Need[] {
  const drawn = Map.groupBy(
    journal.trials.filter((trial) => !trial.fresh),
    (trial) => place(trial.column.side, journal.tests.get(trial), trial.column.provider),
  );
  return units.flatMap(({ repeat, ...unit }) => {
    // One test is several cases when the suite has several prompts, or Promptfoo expands a list variable.
    const cases = Map.groupBy(
      drawn.get(place(unit.side, unit.test, unit.provider)) ?? [],
      (trial: Trial) => `${trial.caseId}\n${trial.column.prompt}`,
    );
    const count =
      cases.size === 0 ? repeat : repeat - Math.min(...[...cases.values()].map((trials) => tally(trials).trials));
    return count > 0 ? [{ ...unit, count, fresh: false }] : [];
  });
}

export function suspectNeeds({ sampling, rules }: Setup, journal: Journal): Need[] {
  const side = (name: SideName): Trial[] => journal.trials.filter((trial) => trial.column.side === name);
  const needs = nextReruns({ baseline: side('baseline'), candidate: side('candidate'), sampling }, rules).map(
    ({ like, count }): Need => {
      const { side: name = 'candidate', provider, prompt } = like.column;
      return { side: name, test: journal.tests.get(like) ?? 0, provider, prompt, count, fresh: true };
    },
  );
  return [...Map.groupBy(needs, keyOf).values()].map((same) => same.reduce((a, b) => (b.count > a.count ? b : a)));
}

export function keyOf({ side, test, provider, prompt, fresh }: Need): string {
  return `${place(side, test, provider)} ${fresh} ${prompt}`;
}

/** One Promptfoo run for each suite file. Sides that need the same share a test, and so a row in the viewer. */
export function roundsFor(needs: readonly Need[], { suites }: Setup): { suite: string; draws: Draw[] }[] {
  const together = suites.baseline === suites.candidate && !sharesLabel(needs);
  const runs = Map.groupBy(needs, ({ side }) => (together ? 'candidate' : side));
  return [...runs].map(([side, own]) => ({
    suite: suites[side] ?? '',
    draws: [...Map.groupBy(own, ({ test, prompt, count }) => `${test} ${count} ${prompt}`).values()].map((group) => {
      const { test, prompt, count, fresh } = group[0] as Need;
      return { test, prompt, count, fresh, sides: Object.fromEntries(group.map((need) => [need.provider, need.side])) };
    }),
  }));
}

/** True when a suite is its own baseline: one provider then stands for both sides. */
function sharesLabel(needs: readonly Need[]): boolean {
  const baseline = new Set(needs.filter((need) => need.side === 'baseline').map((need) => need.provider));
  return needs.some((need) => need.side === 'candidate' && baseline.has(need.provider));
}
