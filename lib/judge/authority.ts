import type { Static } from 'typebox';
import { BOOLEAN, NAME, STRINGS } from '../core/validate.ts';

const WHOLE = { type: 'integer', minimum: 0 } as const;
const TALLY = { type: 'object', required: ['passes', 'trials'], properties: { passes: WHOLE, trials: WHOLE } } as const;

/** The part of a calibration record that a judge's authority rests on. The rest is for people to read. */
export const CalibrationSchema = {
  type: 'object',
  required: ['version', 'trusted', 'labelledBy'],
  properties: {
    version: { const: 1 },
    fingerprint: NAME,
    trusted: BOOLEAN,
    reasons: STRINGS,
    labelledBy: { enum: ['human', 'model'] },
    simulated: BOOLEAN,
    shown: STRINGS,
    errors: {
      type: 'object',
      required: ['sensitivity', 'specificity'],
      properties: { sensitivity: TALLY, specificity: TALLY },
    },
  },
} as const;

export type CalibrationRecord = Static<typeof CalibrationSchema>;

/** Why this judge may not block a release. Undefined when it may. */
export function lackOfAuthority(
  record: CalibrationRecord | undefined,
  fingerprint: string,
  simulated: boolean,
  row: { hasInput: boolean; hasReference: boolean },
): string | undefined {
  if (!record) return 'it has no calibration';
  if (record.fingerprint !== fingerprint)
    return 'its calibration is stale: the model, rubric, prompt or parameters have changed';
  if (record.labelledBy !== 'human') return 'it was calibrated on model labels';
  if (!record.trusted) return 'its calibration is not trusted';
  // A record that does not say what was shown may be from rows that were shown whole, answer key and all.
  if (!record.shown && !row.hasInput)
    return 'this row has no item.input, and the calibration may have shown the judge more than a check does';
  if (record.shown?.includes('reference') && !row.hasReference)
    return 'it was calibrated with a reference answer, and this row has none';
  return record.simulated && !simulated ? 'it was calibrated on the sandbox' : undefined;
}
