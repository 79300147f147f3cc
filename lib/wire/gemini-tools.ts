// The functions that a request to Gemini declares. Google takes each field in camelCase or in snake_case.
import { asArray, asObject, asObjects, asString, isObject, type JsonObject, mapValues } from '../core/json.ts';

/** Google writes a 64-bit number as text. */
const COUNT = /^(min|max)(Items|Length|Properties)$/;

function inCamelCase(value: JsonObject): JsonObject {
  const camel = (name: string): string => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const given = Object.entries(value).filter(([, each]) => each !== null);
  return Object.fromEntries(given.map(([name, each]) => [camel(name), each]));
}

/** Google's own dialect of OpenAPI as JSON Schema. */
function toJsonSchema(given: unknown): unknown {
  if (!isObject(given)) return given;
  const { type, nullable, ref, ...fields } = inCamelCase(given);
  const named = asString(type)?.toLowerCase();
  const converted = Object.entries(fields).map(([name, value]) => {
    if (COUNT.test(name)) return [name, Number(value)];
    if (['properties', 'defs', '$defs'].includes(name)) return [name, mapValues(asObject(value), toJsonSchema)];
    if (['anyOf', 'oneOf', 'allOf'].includes(name)) return [name, asArray(value).map(toJsonSchema)];
    if (name === 'items' || name === 'additionalProperties') return [name, toJsonSchema(value)];
    // The dialect has only text in an enum, whatever the type.
    if (name === 'enum' && (named === 'integer' || named === 'number')) return [name, asArray(value).map(Number)];
    return [name, value];
  });
  const schema = {
    ...Object.fromEntries(converted),
    ...(type && named !== 'type_unspecified' ? { type: named ?? type } : {}),
    ...(ref ? { $ref: ref } : {}),
  };
  return nullable ? { if: { type: 'null' }, else: schema } : schema;
}

/** Each function of one entry in `tools`, with its `parameters` as JSON Schema. */
export function geminiFunctions(tool: JsonObject): JsonObject[] {
  return asObjects(inCamelCase(tool).functionDeclarations)
    .map(inCamelCase)
    .map(({ name, description, parameters, parametersJsonSchema }) => ({
      name,
      description,
      parameters: parametersJsonSchema ?? toJsonSchema(parameters),
    }));
}
