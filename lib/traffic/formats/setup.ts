// The tools and the parameters of a call, from wherever a tracing tool has put them.
import { asNumber, asObject, asString, isObject, type JsonObject, toList, withoutUndefined } from '../../core/json.ts';
import { flattened, nested } from '../../wire/route.ts';
import { declaredTools } from '../../wire/sent.ts';
import { bare, type CallSetup, decoded } from '../span.ts';
import { indexed } from './attributes.ts';

const PREFIX = /^(gen_ai\.(request|openai\.request)|ai\.(settings|prompt)|llm)\./;
const HOLDERS = ['kwargs', 'config', 'generationConfig', 'extra_body', 'model_request_parameters'];
/** Under these names a vendor searches or runs code, or loads stored content, which may have tools of its own. */
const HOSTED = /search|mcp|container|plugin|connector|datasources|cachedcontent|builtintools|nativetools/;

function toolsIn(place: JsonObject): JsonObject[] {
  const listed = place.tools ?? place.function_tools ?? place['gen_ai.tool.definitions'] ?? place['ai.prompt.tools'];
  const tools = [
    ...toList(decoded(listed) ?? undefined),
    ...indexed(place, 'llm.tools').map((tool) => tool['tool.json_schema']),
    ...indexed(place, 'llm.request.functions'),
  ];
  return declaredTools({ tools: tools.map(decoded) }).map((tool) => {
    const { type = 'function', name, description, strict } = tool;
    const schema = tool.parameters ?? tool.input_schema ?? tool.inputSchema ?? tool.parameters_json_schema;
    return {
      type: type === 'custom' && schema ? 'function' : type,
      name,
      description: description ?? undefined,
      parameters: decoded(schema) ?? undefined,
      strict: strict === true || undefined,
    };
  });
}

function readToolChoice(given: unknown): unknown {
  const { type, name, toolName = name } = isObject(given) ? flattened(given) : { type: given };
  if (toolName) return { type: 'function', function: { name: toolName } };
  return { any: 'required', required: 'required', none: 'none' }[String(type)];
}

function readFormat(field: (...names: string[]) => unknown): unknown {
  const format = field('responseformat') ?? asObject(field('text')).format ?? asObject(field('outputconfig')).format;
  const schema = field('responsejsonschema');
  const { type, ...details } = flattened(schema ? { type: 'json_schema', schema } : asObject(format));
  if (type === 'json_schema') return nested({ type, name: 'answer', ...details });
  return type === 'json_object' || field('responsemimetype') === 'application/json'
    ? { type: 'json_object' }
    : undefined;
}

/** `given` are request bodies, objects of parameters and attributes. The first that has a thing gives it. */
export function readCallSetup(given: readonly unknown[]): CallSetup {
  const outer = given.map(decoded).filter(isObject);
  const places = outer.flatMap((place) => [place, ...HOLDERS.map((name) => decoded(place[name])).filter(isObject)]);
  const fields = places.flatMap((place) =>
    Object.entries(place).map(([name, value]) => [bare(name.replace(PREFIX, '')), value] as const),
  );
  const field = (...names: string[]): unknown =>
    decoded(fields.find(([name, value]) => names.includes(name) && value !== null && value !== undefined)?.[1]);
  // Some tools write the vendor's default for what was not sent, and a reasoning model refuses even that.
  const number = (usual: number | undefined, ...names: string[]): number | undefined => {
    const value = asNumber(field(...names));
    return value === usual ? undefined : value;
  };
  const tools = places.map(toolsIn).find((some) => some.length > 0) ?? [];
  const isSet = (value: unknown): boolean =>
    value === true ||
    (typeof value === 'object' && value !== null && !Array.isArray(value)) ||
    (Array.isArray(value) && value.length > 0);
  return {
    tools,
    isHosted:
      asObject(field('prompt')).id !== undefined ||
      tools.some(({ type, name }) => !name || (type !== 'function' && type !== 'custom')) ||
      fields.some(
        ([name, value]) =>
          HOSTED.test(name) && (isSet(value) || (/^(container|cachedcontent)$/.test(name) && Boolean(value))),
      ),
    continues: Boolean(field('previousresponseid', 'conversation') ?? asObject(field('thread')).previous_message_id),
    parameters: withoutUndefined({
      temperature: number(1, 'temperature'),
      top_p: number(1, 'topp'),
      frequency_penalty: number(0, 'frequencypenalty'),
      presence_penalty: number(0, 'presencepenalty'),
      max_completion_tokens: number(undefined, 'maxcompletiontokens', 'maxoutputtokens', 'maxtokens'),
      reasoning_effort: asString(field('reasoningeffort') ?? asObject(field('reasoning')).effort),
      stop: field('stop', 'stopsequences'),
      response_format: readFormat(field),
      tool_choice: tools.length > 0 ? readToolChoice(field('toolchoice')) : undefined,
    }),
  };
}
