import type { Static } from 'typebox';
import type { JsonObject } from '../core/json.ts';
import { AMOUNT, COUNT, NAME, OBJECT, ONE_OR_MORE, SHARE, STRING, STRINGS } from '../core/validate.ts';
import { recordedAnswer } from '../model/messages.ts';
import { splitThinking } from '../model/thinking.ts';
import { AssertionsSchema, FollowUpsSchema, SimulatedUserSchema } from './turns.ts';

/** Each trial is a paid call, so a larger number is far more likely a slip than a plan. */
const MAX_REPEAT = 1000;

const OBJECTS = { type: 'array', items: OBJECT } as const;
const RECORDED = "A judge's recorded verdict. Both choices are in terms of the original order.";
const CHOICE = { enum: ['a', 'b', 'tie', null], description: RECORDED } as const;
const ORIGIN = { ...STRING, description: 'Why the row exists.' } as const;

const ToolResultsSchema = {
  description:
    '`{tool: [{when, result or error, delay_ms}]}`. Entries that fit are used in order, and the last repeats.',
  type: 'object',
  additionalProperties: {
    type: 'array',
    items: {
      type: 'object',
      additionalProperties: false,
      properties: { when: OBJECT, result: {}, error: {}, delay_ms: AMOUNT },
    },
  },
} as const;

export const FilesSchema = {
  description: "Text by path, written into the trial's copy of the fixture.",
  type: 'object',
  additionalProperties: STRING,
} as const;

export const RowSchema = {
  title: 'A promptfoo-avalai dataset row',
  type: 'object',
  properties: {
    case_id: { ...NAME, description: 'Identity across runs. Else `id`, or a hash of `item`.' },
    id: NAME,
    item: {
      ...OBJECT,
      description: "The prompt's variables and the ground truth. In a flat row, each field that is not listed here.",
    },
    source: ORIGIN,
    owner: ORIGIN,
    expected_behavior: ORIGIN,
    added_after_incident: { ...ORIGIN, type: ['boolean', 'string'] },
    tags: { ...STRINGS, description: '`smoke` marks the cases for a pull request.' },
    risk_level: {
      enum: ['low', 'medium', 'high'],
      default: 'low',
      description: 'A high risk gets more trials, and a stricter gate.',
    },
    assert: { ...AssertionsSchema, description: "This row's own assertions." },
    threshold: { ...SHARE, description: 'The row passes when the weighted score of its assertions reaches this.' },
    rubric: { ...ONE_OR_MORE, description: "This row's own criteria for a judge." },
    repeat: { ...COUNT, maximum: MAX_REPEAT, description: "This row's number of first trials." },
    follow_ups: FollowUpsSchema,
    simulated_user: SimulatedUserSchema,
    tool_results: ToolResultsSchema,
    files: FilesSchema,
    sample: {
      type: 'object',
      properties: { output_text: STRING, messages: OBJECTS, trace: OBJECTS },
      additionalProperties: true,
      description: 'A recorded answer: `output_text`, `messages` or `trace`. A top-level `trace` counts too.',
    },
    trace: OBJECTS,
    human_rating: {
      anyOf: [{ enum: ['pass', 'fail', 'better_than_baseline', 'needs_review', 'a', 'b', 'tie'] }, { type: 'number' }],
      description:
        '`pass`, `fail`, `better_than_baseline`, a point of a scale, `a`, `b` or `tie`. With `needs_review` the row does not run.',
    },
    output_feedback: { ...STRING, description: "A rater's comment." },
    labelled_by: { enum: ['human', 'model'], default: 'human', description: "A model's label gives a judge no trust." },
    grader_score: { type: ['number', 'null'], description: RECORDED },
    grader_reason: { ...STRING, description: RECORDED },
    earlier_reviews: { ...OBJECTS, description: 'Each rating and decision, and what the row held before them.' },
    grader_choice: CHOICE,
    grader_choice_swapped: CHOICE,
  },
} as const;

export type Row = Static<typeof RowSchema> & { item: JsonObject };
export type ToolResults = Static<typeof ToolResultsSchema>;

export const ROW_FIELDS = Object.keys(RowSchema.properties);
/** The names that are never a field of a flat row's `item`. `threshold` and `files` may be both. */
export const RESERVED_FIELDS = ROW_FIELDS.filter((name) => name !== 'threshold' && name !== 'files');

/** The `source` of a row that `coverage --draft` wrote. */
export const DRAFT_SOURCE = 'draft';

/** A mined or drafted row that nobody has looked at has no ground truth yet. */
export function awaitsReview(row: Pick<Row, 'human_rating' | 'added_after_incident' | 'source'>): boolean {
  return row.human_rating === 'needs_review' && (Boolean(row.added_after_incident) || row.source === DRAFT_SOURCE);
}

/** The row's recorded answer, wherever the row keeps it. */
export function recordedSample(row: Row): JsonObject | undefined {
  return row.trace ? { trace: row.trace, ...row.sample } : row.sample;
}

export function rowAnswer(row: Row): string | undefined {
  const written = recordedAnswer(recordedSample(row) ?? {});
  return written && splitThinking(written).answer;
}
