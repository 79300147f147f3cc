import { fingerprint } from '../core/hash.ts';
import { asObject, asObjects, asText, type JsonObject, leaves, tryExact, withoutUndefined } from '../core/json.ts';
import type { ToolResults } from '../dataset/row.ts';
import { contentText, stepsFrom } from '../model/messages.ts';
import type { Step, Stop } from '../model/transcript.ts';
import { scrub } from '../text/personal/scrub.ts';
import { readsAsRefusal } from '../text/wording.ts';

export const SIGNALS = ['errors', 'refusals', 'truncation', 'feedback'] as const;

export type Signal = (typeof SIGNALS)[number] | 'failed';

/** One production request, whatever the shape of its log. */
export interface Incident {
  /** What was sent and what came back, in Chat's shape. */
  sent: JsonObject[];
  reply: JsonObject[];
  /** The user's own words, when a template put them into a longer message. */
  question?: string;
  /** The variables, when the record is one of Promptfoo's rows. */
  item?: JsonObject;
  followUps?: string[];
  /** The request goes on from a stored response, so its earlier turns are not in the log. */
  continues?: boolean;
  output: string;
  /** False when the text of the answer was not recorded. */
  answered?: boolean;
  stop?: Stop;
  error?: string;
  feedback?: string;
  model?: string;
  requestId?: string;
  signals: Signal[];
}

export interface Provenance {
  owner: string;
  incident?: string;
  /** Put the user's text in this field of `item`, and nothing else there. */
  field?: string;
}

export function findSignals(flags: Partial<Record<Signal, unknown>>): Signal[] {
  return (Object.keys(flags) as Signal[]).filter((signal) => flags[signal]);
}

export function stopSignals(stop: Stop | undefined, output: string): Partial<Record<Signal, boolean>> {
  return {
    refusals: stop === 'refusal' || stop === 'filtered' || stop === 'blocked' || readsAsRefusal(output),
    truncation: stop === 'truncated' || stop === 'broken_off',
  };
}

/** Whether the user's last message holds anything: words, or a part such as a picture or a recording. */
export function hasQuestion(sent: readonly JsonObject[]): boolean {
  const content = sent.findLast((message) => message.role === 'user')?.content;
  return contentText(content).trim() !== '' || asObjects(content).some(({ type }) => /audio|file/.test(String(type)));
}

/** Langfuse's words for a text that it has cut out. */
export const CUT_MARK = '<truncated due to size exceeding limit>';

/** What tracing tools write in place of text that they hide, or of a part that they cut out. */
const REDACTED =
  /redacted-by-litellm|litellm_truncated|<truncated due to size exceeding limit>|@@@langfuseMedia:|__REDACTED__|^\s*[<[]?(redacted|masked|fully masked[\w ]*)[>\]]?\s*$/i;

export function isRedacted(value: unknown): boolean {
  return leaves(value).some((leaf) => typeof leaf === 'string' && REDACTED.test(leaf));
}

/** The user's last message, or the words in it that are the user's own. */
export function questionIn({ question, sent }: Incident): string {
  return question ?? contentText(sent.findLast((message) => message.role === 'user')?.content);
}

/** The tools' answers as a script, so that the run can be played again against a new model. */
function toToolScript(steps: readonly Step[]): ToolResults | undefined {
  const answered = steps
    .filter((step) => step.type === 'call')
    .filter((call) => call.result !== undefined && !call.invalid);
  const entries = [...Map.groupBy(answered, (call) => call.name)].map(([name, calls]) => {
    const script = calls.map(({ arguments: when, result = '' }) => {
      const value = tryExact(result);
      return { when: asObject(when), result: typeof value === 'object' && asText(value) === result ? value : result };
    });
    return [name, script] as const;
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A dataset row with no expected answer: that is for a person to give. */
export function toDatasetRow(
  incident: Incident,
  { owner, incident: name, field }: Provenance,
): JsonObject & { case_id: string } {
  const { sent, reply, output, stop, error, model, requestId, feedback, signals } = incident;
  const prompt = sent.slice(0, sent.findLastIndex((message) => message.role === 'user') + 1 || undefined);
  const text = questionIn(incident);
  const history = prompt.slice(0, -1).filter(({ role }) => role === 'user' || role === 'assistant');
  const messages = [...sent, ...reply];
  const { item, tool_results, follow_ups, sample, output_feedback, earlier, added_after_incident } = scrub({
    item: incident.item ?? (field ? { [field]: text } : { input: text, messages: prompt }),
    tool_results: toToolScript(stepsFrom(messages)),
    sample: withoutUndefined({
      output_text: incident.answered === false && !error ? undefined : output,
      messages: messages.length > 0 ? messages : undefined,
      stop,
      error,
      model,
      request_id: requestId,
    }),
    output_feedback: feedback,
    follow_ups: incident.followUps,
    // With --field the item holds the last message alone, so the earlier turns go into the id to keep such rows apart.
    earlier: field && history.length > 0 ? [history] : [],
    added_after_incident: name ?? true,
  });
  return {
    // From the scrubbed input, so that it leaks nothing and one failure seen twice is one case.
    case_id: `mined-${fingerprint([item, tool_results, ...earlier, ...(follow_ups ?? [])], 12)}`,
    item,
    tool_results,
    follow_ups,
    sample,
    output_feedback,
    source: incident.item ? 'eval' : 'production',
    added_after_incident,
    owner,
    tags: ['mined', ...signals],
    human_rating: 'needs_review',
  };
}
