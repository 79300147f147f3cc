// Anthropic enforces only a part of JSON Schema, and refuses a schema with more. The rest is told to the model in words.
import { asObject, asObjects, isObject, type JsonObject, mapValues, toList } from '../core/json.ts';
import { cannotHonour } from './native.ts';

const ENFORCED = ['type', 'title', 'required', 'enum', 'const', '$ref'];
const FORMATS = 'date-time time date duration email hostname uri ipv4 ipv6 uuid'.split(' ');
/** These limit nothing, or are set anew. */
const LEFT_OUT = ['$schema', 'description', 'additionalProperties'];

/** The keyword as it is sent, or nothing when it cannot be. */
function enforced(name: string, value: unknown): JsonObject | undefined {
  if (name === 'properties' || name === '$defs' || name === 'definitions')
    return { [name]: mapValues(asObject(value), (inner) => enforceable(asObject(inner))) };
  if (name === 'anyOf' || name === 'oneOf' || name === 'allOf')
    return { [name === 'oneOf' ? 'anyOf' : name]: asObjects(value).map(enforceable) };
  if (name === 'items' && isObject(value)) return { items: enforceable(value) };
  const isTaken =
    ENFORCED.includes(name) ||
    (name === 'format' && FORMATS.includes(String(value))) ||
    (name === 'minItems' && Number(value) <= 1);
  return isTaken ? { [name]: value } : undefined;
}

/** For a response format or a strict tool. Checks still hold the answer to the user's whole schema. */
export function enforceable(schema: JsonObject): JsonObject {
  if (isObject(schema.additionalProperties) && !schema.properties)
    throw cannotHonour('Messages', 'a schema of an object with free keys', 'Name its "properties", or use a list.');
  const sent: JsonObject = toList(schema.type).includes('object') ? { additionalProperties: false } : {};
  const told: string[] = [];
  for (const [name, value] of Object.entries(schema)) {
    if (LEFT_OUT.includes(name)) continue;
    const kept = enforced(name, value);
    if (kept) Object.assign(sent, kept);
    else told.push(`${name}: ${JSON.stringify(value)}`);
  }
  const description = [schema.description, told.length > 0 && `{${told.join(', ')}}`].filter(Boolean).join('\n\n');
  return description ? { ...sent, description } : sent;
}
