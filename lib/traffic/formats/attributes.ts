// The attributes of a span, in one form: a flat object with dotted keys.
import { asObject, asObjects, isObject, type JsonObject } from '../../core/json.ts';
import type { Span } from '../span.ts';

export type Attributes = JsonObject;

export interface Event {
  name: string;
  attributes: Attributes;
}

/** One way of describing a model's work in attributes. */
export interface Convention {
  knows(attributes: Attributes): boolean;
  read(attributes: Attributes, events: readonly Event[], name: string | undefined): Partial<Span>;
}

/** These hold a message or a tool's data, whose own shape must stay. */
const WHOLE =
  /^(gen_ai\.(input|output)\.messages|gen_ai\.(system_instructions|tool\.definitions)|(input|output)\.value|metadata|content|message|tool_calls)$|\.(arguments|result|invocation_parameters)$/;

function readPairs(list: unknown): JsonObject {
  return Object.fromEntries(asObjects(list).map(({ key, value }) => [key, plainValue(value)]));
}

/** OTLP wraps each value in an object that names its type. */
export function plainValue(value: unknown): unknown {
  if (!isObject(value)) return value;
  const [type = ''] = Object.keys(value);
  if (!/^(string|int|double|bool|bytes|array|kvlist)(Value|_value)$/.test(type)) return type ? value : undefined;
  const inner = value[type];
  if (type.startsWith('array')) return asObjects(asObject(inner).values).map(plainValue);
  return type.startsWith('kvlist') ? readPairs(asObject(inner).values) : inner;
}

function flatten(key: string, value: unknown, into: Attributes): void {
  const isNested = isObject(value) || (Array.isArray(value) && value.some(isObject));
  if (isNested && !WHOLE.test(key))
    for (const [name, inner] of Object.entries(value)) flatten(`${key}.${name}`, inner, into);
  else if (value !== null) into[key] = value;
}

/** From OTLP's list of pairs, or from an object whose keys are dotted, nested or both. */
export function readAttributes(given: unknown): Attributes {
  const attributes: Attributes = {};
  for (const [key, value] of Object.entries(Array.isArray(given) ? readPairs(given) : asObject(given)))
    flatten(key, value, attributes);
  return attributes;
}

/** The list that is written as `PREFIX.0.a`, `PREFIX.1.a` and so on, in the order of its numbers. */
export function indexed(attributes: Attributes, prefix: string): Attributes[] {
  const entries = new Map<number, Attributes>();
  for (const key of Object.keys(attributes)) {
    const [, index, rest = ''] = (key.startsWith(prefix) && /^\.(\d+)\.(.+)/s.exec(key.slice(prefix.length))) || [];
    if (index === undefined) continue;
    const entry = entries.get(Number(index)) ?? {};
    entries.set(Number(index), entry);
    entry[rest] = attributes[key];
  }
  return [...entries].sort(([a], [b]) => a - b).map(([, entry]) => entry);
}
