import type { Static } from 'typebox';
import { AMOUNT, BOOLEAN, NAME, ONE_OR_MORE, SHARE } from '../core/validate.ts';

export const PolicySchema = {
  title: 'A promptfoo-avalai release policy',
  type: 'object',
  additionalProperties: false,
  properties: {
    $schema: NAME,
    version: { const: 1 },
    minPassRate: { ...SHARE, default: 0.9, description: "The floor for the candidate's pass rate." },
    strict: { ...BOOLEAN, description: 'Any fall in pass rate, or any worse case, blocks.' },
    neverFail: { ...ONE_OR_MORE, description: 'Metrics where one failed trial blocks.' },
    maxErrorRate: { ...SHARE, default: 0.05, description: 'More errored trials than this make the run invalid.' },
    maxCostUsd: { ...AMOUNT, description: 'The most that one pass over the suite may cost.' },
    maxCostIncrease: { ...AMOUNT, description: '0.2 allows 20% more than the baseline.' },
    maxP95LatencyMs: AMOUNT,
    maxLatencyIncrease: { ...AMOUNT, description: "0.2 allows a p95 latency 20% over the baseline's." },
    requireReview: {
      anyOf: [BOOLEAN, ONE_OR_MORE],
      description: 'Case ids that need a human rating, or true for every high-risk case.',
    },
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
        required: ['case_id', 'case_version', 'by', 'reason'],
        properties: {
          case_id: { type: ['string', 'number'] },
          case_version: NAME,
          by: { type: 'string', pattern: '^\\s*[^\\s<]' },
          reason: { type: 'string', pattern: '^\\s*[^\\s<]' },
        },
      },
    },
  },
} as const;

export type Policy = Static<typeof PolicySchema>;
export type Approval = Static<typeof ApprovalsSchema>['approvals'][number];

export interface Rules {
  policy: Policy;
  approvals: readonly Approval[];
}
