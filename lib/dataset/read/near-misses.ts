import type { JsonObject } from '../../core/json.ts';
import { loosely } from './conform.ts';

/** Names that people give to a row's own fields by mistake. Each could be a field of their own too, so it only warns. */
const NEAR_MISSES: [written: RegExp, field: string][] = [
  [/^(asserts|assertions?|__expected\d*)$/, 'assert'],
  [/^(risk|risklevel)$/, 'risk_level'],
  [/^(thresholds|treshold|threshhold|thresold|__threshold|pass_threshold|min_score)$/, 'threshold'],
  [/^(follow_?up|followups)$/, 'follow_ups'],
  [/^(simulateduser|simulated_users|simulate_user)$/, 'simulated_user'],
  [/^caseid$/, 'case_id'],
  [/^tag$/, 'tags'],
  [/^repeats$/, 'repeat'],
  [/^rubrics$/, 'rubric'],
];

/** The fields that change how a row runs, which they do only when they stand beside `item`. */
const RUN_FIELDS = ['assert', 'risk_level', 'repeat', 'follow_ups', 'simulated_user', 'tool_results'];

/** A warning for a field of the user's own that looks as if it was meant to be one of the row's. */
export function nearMiss(name: string, value: unknown, insideItem: boolean): string | undefined {
  if (name === '<<')
    return `YAML's merge key "<<" merges nothing in a dataset. Write the fields out, or alias each one`;
  const plain = loosely(name);
  if (insideItem && RUN_FIELDS.includes(plain))
    return `"${name}" inside "item" is only a variable for the prompt. To make it the row's, move it beside "item"`;
  const field = NEAR_MISSES.find(([written]) => written.test(plain))?.[1];
  // "risk" is a common name for data too, so it takes one of the levels to make it a near miss.
  if (!field || (field === 'risk_level' && !/^\s*(low|medium|high)\s*$/i.test(String(value)))) return undefined;
  return `"${name}" is not a field of a row, and changes nothing about how it runs. Did you mean "${field}"?`;
}

/** A spreadsheet shows a number of twelve digits or more like this, and saves in a CSV file what it shows. */
const SHORTENED_NUMBER = /^\s*[1-9](?:[.,]\d{1,14})?E\+(?:1[1-9]|[2-9]\d)\s*$/;

/** A warning for each field whose id a spreadsheet has turned into something like 6.03799E+15. */
export function shortenedIds(fields: JsonObject): string[] {
  return Object.entries(fields)
    .filter(([, value]) => typeof value === 'string' && SHORTENED_NUMBER.test(value))
    .map(
      ([name]) =>
        `"${name}" holds a number that a spreadsheet has shortened, as in 6.03799E+15. If it is an id, its last digits are lost: format the column as text and type it again`,
    );
}
