import { distance } from 'fastest-levenshtein';
import type { Static } from 'typebox';
import { asObject, asStrings, isObject, type JsonObject } from '../core/json.ts';
import { AMOUNT, COUNT, NAME, OBJECT, ONE_OR_MORE, STRING, STRINGS } from '../core/validate.ts';
import { recordedAnswer } from '../model/messages.ts';
import { conform, nameIn } from './conform.ts';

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
    assert: {
      type: 'array',
      items: { type: 'object', required: ['type'], properties: { type: NAME }, additionalProperties: true },
    },
    rubric: ONE_OR_MORE,
    repeat: { ...COUNT, maximum: 1000 },
    follow_ups: { ...STRINGS, description: "The user's later turns." },
    tool_results: ToolResultsSchema,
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
    earlier_reviews: { ...OBJECTS, description: 'Samples that a later review replaced, with their ratings.' },
    grader_choice: CHOICE,
    grader_choice_swapped: CHOICE,
  },
} as const;

export type Row = Static<typeof RowSchema> & { item: JsonObject };
export type ToolResults = Static<typeof ToolResultsSchema>;

export const ROW_FIELDS = Object.keys(RowSchema.properties);
const NULL_IS_A_VERDICT = ['grader_score', 'grader_choice', 'grader_choice_swapped'];

/** Other fields are the user's own, but `risk_levl` would quietly make a high-risk case an ordinary one. */
function misspelt(name: string, nested: boolean): string | undefined {
  return ROW_FIELDS.find(
    (field) =>
      (nested || field.length >= 10) && field.length > 2 && distance(name, field) <= (field.length >= 10 ? 2 : 1),
  );
}

/** A record in the row's one shape, from the nested or the flat form. `cells` says that every value is a table's text. */
export function shapeRow(
  record: JsonObject,
  itemSchema: JsonObject,
  cells: boolean,
): { row: JsonObject; typos: string[]; others: unknown[] } {
  const entries = Object.entries(record).map(([key, value]) => [nameIn(ROW_FIELDS, key) ?? key, value] as const);
  const nested = !cells && entries.some(([name, value]) => name === 'item' && isObject(value));
  const itemNames = [...Object.keys(asObject(itemSchema.properties)), ...asStrings(itemSchema.required)];
  const row: JsonObject = {};
  const flat: [string, unknown][] = [];
  const typos: string[] = [];
  const others: unknown[] = [];
  for (const [name, value] of entries) {
    if (ROW_FIELDS.includes(name)) {
      const blank =
        value === null ? !NULL_IS_A_VERDICT.includes(name) : typeof value === 'string' && value.trim() === '';
      if (!blank) row[name] = conformField(name, value);
      else if (cells && NULL_IS_A_VERDICT.includes(name)) row[name] = null;
      continue;
    }
    const meant = nameIn(itemNames, name) ? undefined : misspelt(name, nested);
    if (meant) typos.push(`"${name}" is unknown. Did you mean "${meant}"?`);
    if (nested) others.push(value);
    else flat.push([name.replace(/^item\./i, ''), value]);
  }
  const given = isObject(row.item)
    ? Object.entries(row.item)
    : row.item === undefined
      ? []
      : [['item', row.item] as const];
  const item = [...given, ...flat].flatMap(([key, value]) => {
    const name = nameIn(itemNames, key) ?? key;
    const read = conform(value, asObject(asObject(itemSchema.properties)[name]), cells);
    return read === undefined ? [] : [[name, read] as const];
  });
  return { row: { ...row, item: Object.fromEntries(item) }, typos, others };
}

function conformField(name: string, value: unknown): unknown {
  if ((name === 'case_id' || name === 'id') && typeof value === 'number') return String(value);
  const read = conform(
    typeof value === 'string' ? value.trim() : value,
    asObject(asObject(RowSchema.properties)[name]),
    true,
  );
  return name === 'tags' && Array.isArray(read)
    ? read.map((tag) => (typeof tag === 'string' ? tag.trim().toLowerCase() : tag))
    : read;
}

/** A mined row that nobody has looked at has no ground truth yet. */
export function awaitsReview(row: Pick<Row, 'human_rating' | 'added_after_incident'>): boolean {
  return row.human_rating === 'needs_review' && Boolean(row.added_after_incident);
}

/** The row's recorded answer, wherever the row keeps it. */
export function sampleOf(row: Row): JsonObject | undefined {
  return row.trace ? { trace: row.trace, ...row.sample } : row.sample;
}

export function answerOf(row: Row): string | undefined {
  return recordedAnswer(sampleOf(row) ?? {});
}
