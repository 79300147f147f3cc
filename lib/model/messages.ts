import { asArray, asObject, asString, asText, isObject, type JsonObject } from '../core/json.ts';
import { stepsFrom } from './steps.ts';
import { finalAnswer, isUnread, type Step, type Stop, type Transcript } from './transcript.ts';

export { reportsError, stepsFrom } from './steps.ts';

/** The text of a message's content, which is a string or a list of parts on either route. */
export function contentText(content: unknown): string {
  if (!Array.isArray(content)) return content === null || content === undefined ? '' : asText(content);
  const partText = (part: unknown): string => {
    const { text, refusal, type } = asObject(part);
    return asString(part) ?? asString(text) ?? asString(refusal) ?? (/image/.test(asText(type)) ? '[image]' : '');
  };
  return content.map(partText).join('');
}

function chatPart(part: JsonObject): JsonObject {
  if (part.type === 'input_text' || part.type === 'output_text') return { type: 'text', text: part.text };
  if (part.type === 'input_image')
    return { type: 'image_url', image_url: { url: part.image_url, detail: part.detail } };
  if (part.type !== 'input_file') return part;
  const { type: _, ...file } = part;
  return { type: 'file', file };
}

function toolCall(item: JsonObject): JsonObject {
  const handoff = item.type === 'handoff';
  const name = handoff ? `transfer_to_${asText(item.target ?? item.to)}` : item.name;
  return { id: item.call_id ?? item.id, type: 'function', function: { name, arguments: asText(item.arguments) } };
}

/** Chat messages, Responses items or a mix of them, as Chat messages. Chat's own fields are kept as they are. */
export function toChatMessages(items: readonly JsonObject[]): JsonObject[] {
  const messages: JsonObject[] = [];
  let parallel: JsonObject[] | undefined;
  for (const item of items) {
    const { type, ...message } = item;
    if (type === 'function_call' || type === 'handoff') {
      if (!parallel) {
        parallel = [];
        messages.push({ role: 'assistant', content: null, tool_calls: parallel });
      }
      parallel.push(toolCall(item));
      if (type === 'handoff') parallel = undefined;
      continue;
    }
    parallel = undefined;
    if (type === 'function_call_output') {
      messages.push({
        role: 'tool',
        tool_call_id: item.call_id,
        name: item.name,
        content: asText(item.output ?? { error: item.error }),
      });
    } else if (type === 'message' || item.role !== undefined) {
      const role = asText(item.role ?? 'assistant')
        .trim()
        .toLowerCase();
      const content = item.content ?? item.output_text ?? item.text ?? null;
      const parts = Array.isArray(content) ? content.map((part) => (isObject(part) ? chatPart(part) : part)) : content;
      messages.push({ ...(type === 'message' ? {} : message), role, content: parts });
    }
  }
  return messages;
}

/** The transcript of a recording that holds `messages` or a `trace`, in any shape that `stepsFrom` reads. */
export function recordedTranscript(recording: JsonObject): Transcript | undefined {
  const [said, traced] = [stepsFrom(asArray(recording.messages)), stepsFrom(asArray(recording.trace))];
  const calls = (some: readonly Step[]): number => some.filter((step) => step.type === 'call').length;
  // Where there are both, the messages may be only what the user saw.
  const traceKnowsMore = calls(traced) > calls(said) || (calls(said) === 0 && traced.some(isUnread));
  const steps = said.length === 0 || traceKnowsMore ? traced : said;
  if (!steps.some((step) => step.type === 'call' || step.role === 'assistant')) return undefined;
  const state = recording.final_state === undefined ? {} : { state: asText(recording.final_state) };
  return { version: 1, steps, stop: (asString(recording.stop) ?? 'completed') as Stop, ...state };
}

/** Why nothing can be said of what the run did not do, when a part of it was not understood. */
export function unreadFault(transcript: Transcript | undefined): string | undefined {
  const step = transcript?.steps.filter(isUnread).find(({ history }) => !history);
  return (
    step &&
    `A part of the run is not understood, and may hide a tool call: ${step.text}. Record the whole run as Chat messages, or leave that part out if it is no call.`
  );
}

/** Steps as Chat messages, the form in which a dataset row records a run. */
export function toMessages(steps: readonly Step[]): JsonObject[] {
  return steps.flatMap((step, index): JsonObject[] => {
    // A part that was not understood must not come back as plain speech when the row is replayed.
    if (step.type === 'message' && step.unread)
      return step.history ? [] : [{ role: step.role, content: [{ type: 'unread', was: step.text }] }];
    if (step.type === 'message') return [{ role: step.role, content: step.text }];
    const id = `call_${index + 1}`;
    const call = { role: 'assistant', content: null, tool_calls: [toolCall({ ...step, id })] };
    return step.result === undefined ? [call] : [call, { role: 'tool', tool_call_id: id, content: step.result }];
  });
}

export function recordedAnswer(recording: JsonObject): string | undefined {
  const transcript = recordedTranscript(recording);
  const answer = transcript && finalAnswer(transcript);
  // The answer may be in the part that was not understood, so it is unknown rather than empty.
  return asString(recording.output_text) ?? (answer === '' && unreadFault(transcript) ? undefined : answer);
}

/** The transcript in a response's metadata: the pack's own, or one made from a user's `messages` or `trace`. */
export function transcriptIn(metadata: JsonObject): Transcript | undefined {
  return Array.isArray(asObject(metadata.transcript).steps)
    ? (metadata.transcript as Transcript)
    : recordedTranscript(metadata);
}
