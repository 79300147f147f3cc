import { asObject, asObjects, asString, type JsonObject } from '../core/json.ts';
import { END_MARK, type Stream } from './stream.ts';

/** The last event should hold every item, but some gateways send them only on the way, or only as pieces of text. */
function assembleOutput(final: JsonObject[], streamed: JsonObject[], text: string): JsonObject[] {
  const items = final.length > 0 ? final : streamed;
  if (!text || items.some((item) => item.type === 'message')) return items;
  return [...items, { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }];
}

export async function assembleResponse({ events, onOutput }: Stream): Promise<JsonObject> {
  const items: JsonObject[] = [];
  let text = '';
  for await (const event of events) {
    if (event === END_MARK) break;
    const type = asString(event.type) ?? '';
    if (type === 'response.output_text.delta') {
      const piece = asString(event.delta) ?? '';
      text += piece;
      onOutput(piece);
    }
    if (type === 'response.refusal.delta' || type === 'response.function_call_arguments.delta') onOutput();
    if (type === 'response.output_item.done') items.push(asObject(event.item));
    const status = /^response\.(completed|incomplete|failed)$/.exec(type)?.[1];
    if (status) {
      const body = asObject(event.response);
      return { status, ...body, output: assembleOutput(asObjects(body.output), items, text) };
    }
  }
  return {};
}
