import { asString, asText } from '../../core/json.ts';
import type { LogSetting, Span } from '../span.ts';

export const BAD_FEEDBACK = /^(bad|down|negative|fail|dislike|unhelpful|thumbs?[ _-]?down|false|-1|0|👎)$/i;
const BAD_LABEL = /^(bad|down|negative|fail(ed)?|dislike|unhelpful|incorrect|wrong|thumbs?[ _-]?down|👎)$/i;
/** High is not always good, so a number is read only under a name that says which way it points. */
const HIGH_IS_BAD = /toxic|hallucinat|harm|unhelpful|incorrect|dislike|down|complain|negative/i;
const HIGH_IS_GOOD = /feedback|thumb|rating|vote|like|helpful|correct|satisf|quality|csat/i;

export interface Score {
  name: unknown;
  value: unknown;
  label: unknown;
  comment: unknown;
  /** A model's opinion is no complaint of a user's. */
  byModel: boolean;
}

function isComplaint({ name, value, label }: Score): boolean {
  if (BAD_LABEL.test(asText(label))) return true;
  if (HIGH_IS_BAD.test(asText(name))) return /^(1|true)$/i.test(asText(value ?? label));
  return HIGH_IS_GOOD.test(asText(name)) && BAD_FEEDBACK.test(asText(label ?? value));
}

/** Every score is also the label `scores.NAME`. */
export function scoreSpan(trace: string | undefined, score: Score, { fields }: LogSetting): Span {
  const field = `scores.${asText(score.name)}`;
  const complaint = !score.byModel && isComplaint(score);
  return {
    kind: 'score',
    trace,
    complaint,
    feedback: complaint ? asString(score.comment) : undefined,
    labels: fields.includes(field) ? { [field]: score.label ?? score.value } : undefined,
  };
}
