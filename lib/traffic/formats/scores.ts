import { asString, asText } from '../../core/json.ts';
import { nameWords } from '../../core/nearest.ts';
import type { LogSetting, Span } from '../span.ts';

export const BAD_FEEDBACK = /^(bad|down|negative|fail|dislike|unhelpful|thumbs?[ _-]?down|false|-1|0|👎)$/i;
const BAD_LABEL = /^(bad|down|negative|fail(ed)?|dislike|unhelpful|incorrect|wrong|thumbs?[ _-]?down|👎)$/i;
/** High is not always good, so a number is read only under a name of which every word is known. */
const HIGH_IS_BAD =
  /^(toxic(ity)?|hallucinat(ed|ions?)|harm(ful(ness)?)?|unhelpful|incorrect|disliked?|(thumbs?)?down(vote)?|complaints?|negative)$/;
const HIGH_IS_GOOD =
  /^(feedback|thumbs?|(thumbs?)?up(vote)?|rating|vote|liked?|helpful(ness)?|correct(ness)?|satisfaction|satisfied|quality|csat|positive)$/;
const NEUTRAL = /^(user|customer|human|explicit|overall|answer|response|score|is|was|has)$/;

export interface Score {
  name: unknown;
  value: unknown;
  label: unknown;
  comment: unknown;
  /** A model's opinion is no complaint of a user's. */
  byModel: boolean;
}

/** Undefined when it is not known which way the score points. */
function isComplaint({ name, value, label }: Score): boolean | undefined {
  if (BAD_LABEL.test(asText(label))) return true;
  const words = nameWords(asText(name)).filter((word) => !NEUTRAL.test(word));
  if (words.length === 0 || !words.every((word) => HIGH_IS_BAD.test(word) || HIGH_IS_GOOD.test(word))) return undefined;
  // As in "thumbs_up_down", which names both ends.
  const isBad = words.some((word) => HIGH_IS_BAD.test(word)) && !words.includes('up');
  return isBad ? /^(1|true)$/i.test(asText(value ?? label)) : BAD_FEEDBACK.test(asText(label ?? value));
}

/** Every score is also the label `scores.NAME`. */
export function scoreSpan(trace: string | undefined, score: Score, { fields }: LogSetting): Span {
  const field = `scores.${asText(score.name)}`;
  const complaint = !score.byModel && isComplaint(score);
  return {
    kind: 'score',
    trace,
    complaint: complaint === true,
    unreadScore: complaint === undefined ? asText(score.name) : undefined,
    feedback: complaint ? asString(score.comment) : undefined,
    labels: fields.includes(field) ? { [field]: score.label ?? score.value } : undefined,
  };
}
