import { asObject, asObjects, asString, asText, isObject, type JsonObject, tryJson } from '../core/json.ts';
import { chatCallOf, withFunctionCalls } from './other-calls.ts';
import { type CallStep, callStep, finalAnswer, type Step, type Stop, type Transcript } from './transcript.ts';

/** The text of a message's content, which is a string or a list of parts on either route. */
export function contentText(content: unknown): string {
  if (!Array.isArray(content)) return content === null || content === undefined ? '' : asText(content);
  const partText = (part: unknown): string => {
    const { text, refusal, type } = asObject(part);
    return asString(part) ?? asString(text) ?? asString(refusal) ?? (/image/.test(String(type)) ? '[image]' : '');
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

/** Whether a tool's recorded answer says that it failed, by the `{"error": …}` convention. */
export function reportsError(result: string): boolean {
  return result.includes('"error"') && Boolean(asObject(tryJson(result)).error);
}

interface Pending {
  id: unknown;
  call: CallStep;
}

/** Ids can be empty, repeated or absent, so a result goes to the first open call it fits, latest turn first. */
function takeAnswered(pending: Pending[], message: JsonObject): CallStep | undefined {
  const id = message.tool_call_id ?? message.id;
  const named = pending.filter(({ call }) => message.name === undefined || call.name === message.name);
  const sameId = named.filter((entry) => entry.id === id);
  const fitting = sameId.length > 0 ? sameId : named;
  const entry = fitting.find(({ call }) => call.turn === fitting.at(-1)?.call.turn);
  if (entry) pending.splice(pending.indexOf(entry), 1);
  return entry?.call;
}

export function stepsFrom(items: readonly JsonObject[]): Step[] {
  const steps: Step[] = [];
  const pending: Pending[] = [];
  let turn = 0;
  for (const message of toChatMessages(withFunctionCalls(items))) {
    const text = contentText(message.content ?? message.refusal);
    if (message.role === 'tool' || message.role === 'function') {
      const call = takeAnswered(pending, message);
      const result = text || (Array.isArray(message.content) ? asText(message.content) : '');
      if (call)
        Object.assign(
          call,
          { result },
          message.error || message.is_error || reportsError(result) ? { failed: true } : {},
        );
      continue;
    }
    const role = message.role === 'assistant' || message.role === 'user' ? message.role : 'system';
    if (text || role === 'user') steps.push({ type: 'message', role, text });
    if (role !== 'assistant') continue;
    turn++;
    for (const wire of asObjects(message.tool_calls ?? [message.function_call])) {
      const target = chatCallOf(wire);
      const call = callStep(asString(target.name) ?? '', target.arguments, turn);
      steps.push(call);
      pending.push({ id: wire.id, call });
    }
  }
  return steps;
}

/** The transcript of a recording that holds `messages` (Chat) or `trace` (Responses items). */
export function recordedTranscript(recording: JsonObject): Transcript | undefined {
  const [said, traced] = [stepsFrom(asObjects(recording.messages)), stepsFrom(asObjects(recording.trace))];
  const calls = (some: readonly Step[]): number => some.filter((step) => step.type === 'call').length;
  // Where there are both, the messages may be only what the user saw.
  const steps = said.length === 0 || calls(traced) > calls(said) ? traced : said;
  if (!steps.some((step) => step.type === 'call' || step.role === 'assistant')) return undefined;
  return { version: 1, steps, stop: (asString(recording.stop) ?? 'completed') as Stop };
}

/** Steps as Chat messages, the form in which a dataset row records a run. */
export function toMessages(steps: readonly Step[]): JsonObject[] {
  return steps.flatMap((step, index): JsonObject[] => {
    if (step.type === 'message') return [{ role: step.role, content: step.text }];
    const id = `call_${index + 1}`;
    const call = { role: 'assistant', content: null, tool_calls: [toolCall({ ...step, id })] };
    return step.result === undefined ? [call] : [call, { role: 'tool', tool_call_id: id, content: step.result }];
  });
}

export function recordedAnswer(recording: JsonObject): string | undefined {
  const transcript = recordedTranscript(recording);
  return asString(recording.output_text) ?? (transcript && finalAnswer(transcript));
}

/** The transcript in a response's metadata: the pack's own, or one made from a user's `messages` or `trace`. */
export function transcriptIn(metadata: JsonObject): Transcript | undefined {
  return Array.isArray(asObject(metadata.transcript).steps)
    ? (metadata.transcript as Transcript)
    : recordedTranscript(metadata);
}
