import { asText, mapValues, toList } from '../../core/json.ts';
import { DEFAULT_ERROR_RATE, DEFAULT_FLOOR, type Policy } from '../../model/policy.ts';
import { differences, type WeighedChange } from './change.ts';

type Key = Exclude<keyof Policy, '$schema' | 'version' | 'approvals'>;
type Names = boolean | string | readonly string[] | undefined;

/** `true` stands for a set that only `true` covers. */
function lacksSome(kept: Names, wanted: Names): boolean {
  const list = (names: Names): unknown[] => (names ? toList<unknown>(names) : []);
  return list(wanted).some((name) => !list(kept).includes(name));
}

function raised(before = Infinity, after = Infinity): boolean {
  return after > before;
}

const LOOSENS: { [K in Key]: (before: Policy[K], after: Policy[K]) => boolean } = {
  minPassRate: (before = DEFAULT_FLOOR, after = DEFAULT_FLOOR) => after < before,
  minCasePassRate: (before = 0, after = 0) => after < before,
  setup: () => false,
  strict: (before, after) => before === true && !after,
  neverFail: (before, after) => lacksSome(after, before),
  maxErrorRate: (before = DEFAULT_ERROR_RATE, after = DEFAULT_ERROR_RATE) => after > before,
  maxCostUsd: raised,
  maxCostIncrease: raised,
  maxP95LatencyMs: raised,
  maxLatencyIncrease: raised,
  requireReview: (before, after) => lacksSome(after, before),
  slices: (before, after) => lacksSome(after, before),
  ignoreScores: (before, after) => before !== true && lacksSome(before, after),
  maxFall: raised,
};

function loosens<K extends Key>(key: K, before: Policy, after: Policy): boolean {
  return LOOSENS[key](before[key], after[key]);
}

export function policyChanges(before: Policy, after: Policy): WeighedChange[] {
  const texts = (policy: Policy) => mapValues(LOOSENS, (_, key) => asText(policy[key as Key]) || undefined);
  return differences('policy', texts(before), texts(after)).map((change) => ({
    change,
    weakens: loosens(change.name as Key, before, after) ? 'loosened_policy' : undefined,
  }));
}
