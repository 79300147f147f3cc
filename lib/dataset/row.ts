import type { Static } from 'typebox';
import type { JsonObject } from '../core/json.ts';
import { AMOUNT, COUNT, NAME, OBJECT, ONE_OR_MORE, SHARE, STRING, STRINGS } from '../core/validate.ts';
import { recordedAnswer } from '../model/messages.ts';
import { splitThinking } from '../model/thinking.ts';
import { AssertionsSchema, FollowUpsSchema, SimulatedUserSchema } from './turns.ts';

/** Each trial is a paid call, so a larger number is far more likely a slip than a plan. */
const MAX_REPEAT = 1000;

const OBJECTS = { type: 'array', items: OBJECT } as const;
const CHOICE = { enum: ['a', 'b', 'tie', null] } as const;

const ToolResultsSchema = {
  description: 'Scripted tools. Matching entries are used in order, and the last repeats.',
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
    case_id: { ...NAME, description: 'Identity across runs. A hash of "item" when absent.' },
    id: NAME,
    item: { ...OBJECT, description: 'Prompt variables and ground truth.' },
    source: STRING,
    owner: STRING,
    expected_behavior: STRING,
    added_after_incident: { type: ['boolean', 'string'] },
    tags: STRINGS,
    risk_level: { enum: ['low', 'medium', 'high'] },
    assert: AssertionsSchema,
    threshold: { ...SHARE, description: 'The row passes when the weighted score of its assertions reaches this.' },
    rubric: ONE_OR_MORE,
    repeat: { ...COUNT, maximum: MAX_REPEAT },
    follow_ups: FollowUpsSchema,
    simulated_user: SimulatedUserSchema,
    tool_results: ToolResultsSchema,
    files: FilesSchema,
    sample: {
      type: 'object',
      properties: { output_text: STRING, messages: OBJECTS, trace: OBJECTS },
      additionalProperties: true,
    },
    trace: OBJECTS,
    human_rating: {
      anyOf: [{ enum: ['pass', 'fail', 'better_than_baseline', 'needs_review', 'a', 'b', 'tie'] }, { type: 'number' }],
    },
    output_feedback: STRING,
    labelled_by: { enum: ['human', 'model'] },
    grader_score: { type: ['number', 'null'] },
    grader_reason: STRING,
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
export function sampleOf(row: Row): JsonObject | undefined {
  return row.trace ? { trace: row.trace, ...row.sample } : row.sample;
}

export function answerOf(row: Row): string | undefined {
  const written = recordedAnswer(sampleOf(row) ?? {});
  return written && splitThinking(written).answer;
}
