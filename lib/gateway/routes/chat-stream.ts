import { asNumber, asObject, asObjects, asString, isObject, type JsonObject } from '../../core/json.ts';

/** Fields that a stream repeats whole. Any other text arrives in pieces. */
const WHOLE = new Set(['role', 'id', 'type', 'name']);

function merge(target: JsonObject, delta: JsonObject): void {
  for (const [key, value] of Object.entries(delta)) {
    if (key === '__proto__') continue;
    const known = target[key];
    if (value === null || value === undefined) target[key] ??= value;
    else if (WHOLE.has(key)) target[key] ||= value;
    else if (typeof value === 'string') target[key] = (asString(known) ?? '') + value;
    else if (Array.isArray(value) && Array.isArray(known)) known.push(...value);
    else if (isObject(value) && isObject(known)) merge(known, value);
    else target[key] = value;
  }
}

function mergeCall(calls: Map<number, JsonObject>, { index, ...delta }: JsonObject): void {
  // Some vendors leave the index out, and then a name starts the next call.
  const position = asNumber(index) ?? calls.size - (asObject(delta.function).name ? 0 : 1);
  const call = calls.get(position) ?? {};
  calls.set(position, call);
  merge(call, delta);
}

/** Claude's thinking arrives in pieces too, and its signature closes a block. */
function mergeThinking(blocks: JsonObject[], piece: JsonObject): void {
  const open = blocks.at(-1);
  if (open?.type === 'thinking' && piece.type === 'thinking' && !open.signature) merge(open, piece);
  else blocks.push(piece);
}

export async function assembleChat(events: AsyncIterable<unknown>, onToken: () => void): Promise<JsonObject> {
  const body: JsonObject = {};
  const message: JsonObject = { role: 'assistant', content: null };
  const calls = new Map<number, JsonObject>();
  const thinking: JsonObject[] = [];
  let finish: unknown;
  for await (const event of events) {
    const { choices, model, service_tier, usage, estimated_cost } = asObject(event);
    for (const [key, value] of Object.entries({ model, service_tier, usage, estimated_cost }))
      body[key] = value || body[key];
    const choice = asObjects(choices).find((entry) => !entry.index) ?? {};
    const { tool_calls, thinking_blocks, ...delta } = asObject(choice.delta);
    if (delta.content || delta.refusal || asObjects(tool_calls).length > 0) onToken();
    merge(message, delta);
    for (const call of asObjects(tool_calls)) mergeCall(calls, call);
    for (const piece of asObjects(thinking_blocks)) mergeThinking(thinking, piece);
    finish = choice.finish_reason || finish;
  }
  if (calls.size > 0) message.tool_calls = [...calls.values()];
  if (thinking.length > 0) message.thinking_blocks = thinking;
  return { ...body, choices: finish ? [{ message, finish_reason: finish }] : [] };
}
