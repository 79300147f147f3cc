// Why a reply ended. Vendors' words travel through proxies, frameworks and traces, so one table reads them everywhere.
import type { Stop } from '../model/transcript.ts';

/** In lower case, and with `_` between words. */
const REASONS: [RegExp, Stop][] = [
  [/^(stop|end_turn|stop_sequence|tool_use|tool_calls?|function_call)$/, 'completed'],
  [/^(length|model_length|max_?(output_)?tokens|model_context_window_exceeded)$/, 'truncated'],
  [/^(content_filter(ed)?|guardrail_intervened|blocklist|spii)$|(safety|recitation|prohibited_content)$/, 'filtered'],
  [/^refusal$/, 'refusal'],
  [/^(error|(image_)?other|language|continuation|no_image|insufficient_system_resource)$/, 'broken_off'],
  [/^(malformed_\w+|unexpected_tool_call|too_many_tool_calls|missing_thought_signature)$/, 'broken_off'],
];

/**
 * Chat's servers have many words for a normal end, so there an `unknown` word counts as one. A vendor that documents
 * all of its words adds only abnormal ones.
 */
export function readStop(reason: string, unknown: Stop = 'completed'): Stop {
  const word = reason.toLowerCase().replaceAll('-', '_');
  return REASONS.find(([pattern]) => pattern.test(word))?.[1] ?? unknown;
}

/** Chat's word for each, which is what Promptfoo's own assertions read. */
export const FINISH_REASONS: Record<Stop, string> = {
  completed: 'stop',
  refusal: 'stop',
  filtered: 'content_filter',
  blocked: 'content_filter',
  truncated: 'length',
  max_steps: 'tool_calls',
  broken_off: 'error',
};
