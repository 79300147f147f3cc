// What the vendors' own routes share: they take a suite's Chat-shaped options and prompt, and refuse what has no equal.
import { InputError } from '../core/errors.ts';
import { asObject, asObjects, asString, asText, isObject, type JsonObject, tryVerbatim } from '../core/json.ts';
import { flattened, type Settings } from './route.ts';

export function cannotHonour(route: string, what: string, fix: string): InputError {
  return new InputError(`${route} cannot send ${what}. ${fix}`);
}

/** The options that only the OpenAI-shaped routes have. */
export function refuseOpenAiOptions(route: string, { service_tier = 'default', state = 'replay' }: Settings): void {
  if (service_tier !== 'default')
    throw cannotHonour(route, `"service_tier: ${service_tier}"`, 'Remove it, or use Chat or Responses.');
  if (state !== 'replay') throw cannotHonour(route, `"state: ${state}"`, 'Remove it, or use Responses.');
}

export interface FunctionTool {
  name: unknown;
  description: unknown;
  parameters: JsonObject;
  strict: boolean;
}

/** Undefined for a tool that is no function, such as a search that the vendor runs. */
export function readFunction(route: string, tool: JsonObject): FunctionTool | undefined {
  const { type, name, description, parameters, strict, ...others } = flattened(tool);
  if (type !== 'function' || name === undefined) return undefined;
  const [unknown] = Object.keys(others);
  if (unknown)
    throw cannotHonour(
      route,
      `"${unknown}" of the tool "${name}"`,
      'Write a tool as on Chat, with "name", "description" and "parameters".',
    );
  return { name, description, parameters: { type: 'object', ...asObject(parameters) }, strict: strict === true };
}

/** A `tool_choice` as `auto`, `none`, `required`, or the function that must be called. */
export function readToolChoice(
  route: string,
  choice: unknown,
): 'auto' | 'none' | 'required' | { name: string } | undefined {
  if (choice === undefined || choice === 'auto' || choice === 'none' || choice === 'required') return choice;
  const { type, name } = flattened(asObject(choice));
  if (type === 'function' && typeof name === 'string') return { name };
  throw cannotHonour(route, `"tool_choice: ${asText(choice)}"`, 'Give auto, none, required or one function.');
}

/** A `response_format`, with a JSON schema's description moved into the schema. */
export function readFormat({ response_format }: Settings): { type: unknown; schema?: JsonObject } {
  const { type, schema, description } = flattened(response_format ?? { type: 'text' });
  return { type, schema: type === 'json_schema' ? { description, ...asObject(schema) } : undefined };
}

/** `passthrough` over a request. It adds to an object such as `generationConfig`, so that no option in it is lost. */
export function withPassthrough(request: JsonObject, { passthrough = {} }: Settings, groups: string[]): JsonObject {
  const merged = groups
    .filter((name) => isObject(passthrough[name]))
    .map((name) => [name, { ...asObject(request[name]), ...asObject(passthrough[name]) }]);
  return { ...request, ...passthrough, ...Object.fromEntries(merged) };
}

export function isInstruction({ role }: JsonObject): boolean {
  return role === 'system' || role === 'developer';
}

export function readParts(content: unknown): JsonObject[] {
  const parts = Array.isArray(content) ? content : [content ?? ''];
  // Both vendors refuse an empty piece of text.
  return parts
    .map((part) => (isObject(part) ? part : { type: 'text', text: asText(part) }))
    .filter(({ type, text }) => type !== 'text' || text !== '');
}

export type Attachment = { mediaType: string; data: string } | { url: string };

/** The image, file or sound in a Chat part. */
export function readAttachment(route: string, part: JsonObject): Attachment | undefined {
  const { url, detail, file_data, data, format } = asObject(part[String(part.type)]);
  if (detail === 'low') throw cannotHonour(route, 'an image with "detail: low"', 'Remove "detail".');
  if (part.type === 'input_audio') return { mediaType: `audio/${format}`, data: String(data) };
  const address = asString(url ?? file_data ?? part.image_url);
  if (address === undefined) return undefined;
  const [head, mediaType] = /^data:([^;,]+)[^,]*;base64,/.exec(address) ?? [];
  return head && mediaType ? { mediaType, data: address.slice(head.length) } : { url: address };
}

/** The calls in an earlier turn of a prompt. Both vendors take the arguments only as an object. */
export function callsIn(route: string, { tool_calls }: JsonObject): { id: string; name: unknown; input: JsonObject }[] {
  return asObjects(tool_calls).map(({ id, function: target }) => {
    const { name, arguments: given } = asObject(target);
    const input = typeof given === 'string' ? tryVerbatim(given.trim() || '{}') : (given ?? {});
    if (!isObject(input))
      throw cannotHonour(route, `the prompt's call to "${name}"`, 'Write its arguments as a JSON object.');
    return { id: asText(id), name, input };
  });
}

/** One vendor's list of turns. Pieces that follow one another from one role are one turn, as parallel results must be. */
export class Turns {
  readonly #turns: { role: string; pieces: JsonObject[] }[] = [];

  add(role: string, pieces: readonly JsonObject[]): void {
    const last = this.#turns.at(-1);
    if (last?.role === role) last.pieces = [...last.pieces, ...pieces];
    else if (pieces.length > 0) this.#turns.push({ role, pieces: [...pieces] });
  }

  get lastPiece(): JsonObject {
    return this.#turns.at(-1)?.pieces.at(-1) ?? {};
  }

  /** `field` is the vendor's name for a turn's pieces. */
  as(field: string): JsonObject[] {
    return this.#turns.map(({ role, pieces }) => ({ role, [field]: pieces }));
  }
}

/** Both vendors call the ordinary tier `standard`. */
export function readTier(tier: unknown): unknown {
  return tier === 'standard' ? 'default' : tier;
}
