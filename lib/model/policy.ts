import type { Static } from 'typebox';
import { fingerprint } from '../core/hash.ts';
import { AMOUNT, BOOLEAN, NAME, ONE_OR_MORE, SHARE } from '../core/validate.ts';
import type { Change } from './change.ts';

/** A suite that fails more than one trial in ten is not fit to ship on, unless its policy says that it is hard. */
export const DEFAULT_FLOOR = 0.9;
/** A few errors are weather. More than one in twenty may be hiding the very trials that would fail. */
export const DEFAULT_ERROR_RATE = 0.05;

export const PolicySchema = {
  title: 'A promptfoo-avalai release policy',
  type: 'object',
  additionalProperties: false,
  properties: {
    $schema: NAME,
    version: { const: 1 },
    minPassRate: { ...SHARE, default: DEFAULT_FLOOR, description: "The floor for the candidate's pass rate." },
    minCasePassRate: { ...SHARE, description: "The floor for each case's pass rate, added cases included." },
    strict: { ...BOOLEAN, description: 'Any fall in pass rate, or any worse case, blocks.' },
    neverFail: {
      ...ONE_OR_MORE,
      description: 'Metrics where one failed trial blocks, even in a row that a `threshold` passed.',
    },
    maxErrorRate: {
      ...SHARE,
      default: DEFAULT_ERROR_RATE,
      description: 'More errored trials than this make the run invalid.',
    },
    maxCostUsd: { ...AMOUNT, description: 'The most that one pass over the suite may cost.' },
    maxCostIncrease: { ...AMOUNT, description: '0.2 allows 20% more than the baseline.' },
    maxP95LatencyMs: { ...AMOUNT, description: "The limit on the candidate's p95 latency." },
    maxLatencyIncrease: { ...AMOUNT, description: "0.2 allows a p95 latency 20% over the baseline's." },
    requireReview: {
      anyOf: [BOOLEAN, ONE_OR_MORE],
      description: 'Case ids that need a human rating, or true for every high-risk case.',
    },
    slices: {
      ...ONE_OR_MORE,
      description:
        'Fields to group cases by, such as language, tags, risk_level or item.category. Each group is tested.',
    },
    ignoreScores: {
      anyOf: [BOOLEAN, ONE_OR_MORE],
      description: 'Metrics whose score may fall while they pass, or true for all.',
    },
    maxFall: {
      type: 'number',
      exclusiveMinimum: 0,
      maximum: 1,
      description: 'The fall of the total that the check must be able to see. 0.04 is four points.',
    },
    setup: { ...NAME, description: 'A shell line that builds and installs the baseline in its own tree.' },
    approvals: { ...NAME, description: 'Path of the approvals file.' },
  },
} as const;

export const ApprovalsSchema = {
  title: 'Accepted trade-offs',
  type: 'object',
  additionalProperties: false,
  required: ['approvals'],
  properties: {
    $schema: NAME,
    version: { const: 1 },
    approvals: {
      type: 'array',
      items: {
        type: 'object',
        additionalProperties: false,
        required: ['by', 'reason'],
        anyOf: [{ required: ['case_id', 'case_version'] }, { required: ['change', 'change_version'] }],
        properties: {
          case_id: { type: ['string', 'number'] },
          case_version: NAME,
          change: { ...NAME, description: 'A weakening of the suite, as the verdict names it.' },
          change_version: NAME,
          by: { type: 'string', pattern: '^\\s*[^\\s<]' },
          reason: { type: 'string', pattern: '^\\s*[^\\s<]' },
        },
      },
    },
  },
} as const;

export type Policy = Static<typeof PolicySchema>;
export type Approval = Static<typeof ApprovalsSchema>['approvals'][number];

/** What a release is held to. */
export interface Terms {
  policy: Policy;
  approvals: readonly Approval[];
}

/** What an approval of this change must say. It covers these two versions and no others. */
export function approvalKey({ kind, name, before, after }: Change): { change: string; change_version: string } {
  return { change: `${kind} ${name}`, change_version: fingerprint([before, after]) };
}

export function findApproval(change: Change, approvals: readonly Approval[]): Approval | undefined {
  const key = approvalKey(change);
  return approvals.find((entry) => entry.change === key.change && entry.change_version === key.change_version);
}
