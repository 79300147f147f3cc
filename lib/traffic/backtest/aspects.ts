// What can be read from an answer with no label. Two answers agree on an aspect when it reads the same in both.
import { InputError } from '../../core/errors.ts';
import { canonicalJson } from '../../core/hash.ts';
import { asObject, asText, isObject, type JsonObject, leaves, mapLeaves, tryExact } from '../../core/json.ts';
import { suggest } from '../../core/nearest.ts';
import { ASPECT_KINDS, type AspectKind } from '../../model/backtest.ts';
import type { Stop } from '../../model/transcript.ts';
import { detectLanguage } from '../../text/language.ts';
import { respellNumbers } from '../../text/numbers.ts';
import { foldValues } from '../../text/phrases.ts';
import { LIST_MARK } from '../../text/pieces.ts';
import { stopSignals } from '../incident.ts';

/** One reply of a model. */
export interface Answer {
  text: string;
  calls: { name: string; arguments: unknown }[];
  /** Absent when the log does not say. */
  stop?: Stop;
  error?: string;
}

export interface Aspect {
  kind: AspectKind;
  name: string;
  /** Undefined where it does not apply. */
  read(answer: Answer): string | undefined;
}

/** A longer text is free text, which two good answers word differently. */
const MOST_WORDS = 5;
/** Each has questions of its own. The rarer arguments and fields are read together. */
const MOST_VALUES = 40;
const NONE = '(none)';

export function isFreeText(value: unknown): boolean {
  return leaves(value).some(
    (leaf) =>
      asText(leaf)
        .trim()
        .split(/\s+/, MOST_WORDS + 1).length > MOST_WORDS,
  );
}

export function parseAnswer(text: string): object | undefined {
  const value = tryExact(text);
  return typeof value === 'object' && value !== null ? value : undefined;
}

function prose({ text }: Answer): string | undefined {
  return parseAnswer(text) === undefined && isFreeText(text) ? text : undefined;
}

function flatten(value: unknown, path: string): [string, unknown][] {
  const entries = isObject(value) ? Object.entries(value) : [];
  return entries.length > 0 ? entries.flatMap(([key, inner]) => flatten(inner, `${path}.${key}`)) : [[path, value]];
}

/** An answer's arguments and fields, by the names of their aspects. Each belongs to a tool, or to the JSON. */
function valuesIn({ text, calls }: Answer): { owner: string; name: string; value: unknown }[] {
  const owned = (owner: string, value: unknown) =>
    flatten(value, owner).map(([name, each]) => ({ owner, name, value: each }));
  const json = parseAnswer(text);
  return [
    ...calls.flatMap((call) => owned(`argument:${call.name}`, call.arguments)),
    ...(json ? owned('field:$', json) : []),
  ];
}

function spell(value: unknown): string {
  const folded = mapLeaves(value, (leaf) => (typeof leaf === 'string' ? foldValues(leaf) || leaf : leaf));
  // 7 and "7" are not the same to a program.
  return typeof folded === 'string' && tryExact(folded) === undefined ? folded : canonicalJson(folded);
}

function listed(values: readonly string[]): string {
  return values.toSorted().join(', ') || NONE;
}

function statedNumbers(text: string): string {
  const found = new Set(text.match(/\b[A-Za-z]+[-_]?\d[\w-]*/g));
  const rest = text.replace(new RegExp(`^[ \\t]*${LIST_MARK}|\\b[A-Za-z]+[-_]?\\d[\\w-]*`, 'gmu'), ' ');
  respellNumbers(rest, ({ value }) => found.add(value) && '');
  return listed([...found]);
}

export function calledTools({ calls }: Answer): string {
  return calls.length > 0 ? listed(calls.map(({ name }) => name)) : '(no tool)';
}

export function readShortAnswer(answer: Answer): string | undefined {
  if (answer.calls.length > 0) return undefined;
  if (parseAnswer(answer.text)) return '(JSON)';
  return prose(answer) ? '(free text)' : foldValues(answer.text) || answer.text.trim() || '(empty)';
}

const READERS: Partial<Record<AspectKind, Aspect['read']>> = {
  tool: calledTools,
  label: readShortAnswer,
  json: ({ text, calls }) => {
    const json = parseAnswer(text);
    if (calls.length > 0) return undefined;
    return json ? (Array.isArray(json) ? '[…]' : `{${listed(Object.keys(json))}}`) : '(not JSON)';
  },
  numbers: (answer) => prose(answer) && statedNumbers(answer.text),
  refusal: ({ stop, text }) => (stopSignals(stop, text).refusals ? 'refuses' : 'answers'),
  language: (answer) => prose(answer) && detectLanguage(answer.text),
  cut: ({ stop, text }) => stop && (stopSignals(stop, text).truncation ? 'cut' : 'whole'),
  error: ({ error }) => (error === undefined ? 'answers' : 'fails'),
};

/** `holds` picks the values. It applies to an answer that calls one of those tools, or is JSON. */
function valueAspect(name: string, owners: readonly string[], holds: (name: string) => boolean): Aspect {
  const kind = name.startsWith('field') ? 'field' : 'argument';
  return {
    kind,
    name: name.replace('$.', ''),
    read(answer) {
      const all = valuesIn(answer).filter(({ owner }) => owners.includes(owner));
      const own = all.filter((each) => holds(each.name) && canonicalJson(each.value) !== '{}');
      const write = ({ name: path, value }: (typeof own)[number]): string =>
        (path === name ? '' : `${path.replace(/^\w+:(\$\.)?/, '')}=`) +
        (isFreeText(value) ? '(free text)' : spell(value));
      return all.length > 0 ? listed(own.map(write)) : undefined;
    },
  };
}

/** The aspects of these recorded answers. `wanted` are kinds or names. */
export function chooseAspects(recorded: readonly Answer[], wanted?: readonly string[]): Aspect[] {
  const byName = [
    ...Map.groupBy(
      recorded.flatMap(valuesIn).filter(({ name, owner }) => name !== owner),
      ({ name }) => name,
    ),
  ];
  const isWordy = (values: readonly { value: unknown }[]): boolean =>
    values.filter(({ value }) => isFreeText(value)).length > values.length / 2;
  const wordy = new Set(byName.flatMap(([name, values]) => (isWordy(values) ? name : [])));
  const own = byName
    .filter(([name]) => !wordy.has(name))
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_VALUES);
  const isOther = (name: string): boolean => !wordy.has(name) && !own.some(([each]) => each === name);
  const owners = [...new Set(recorded.flatMap(valuesIn).map(({ owner }) => owner))];
  const freeText = (answer: Answer): string => {
    const values = valuesIn(answer).filter(({ name, value }) => wordy.has(name) || isFreeText(value));
    return [
      prose(answer) ?? [],
      ...values.map(({ name, value }) => `${name.replace(/^\w+:(\$\.)?/, '')}: ${asText(value)}`),
    ]
      .flat()
      .join('\n');
  };
  const all: Aspect[] = [
    ...ASPECT_KINDS.flatMap((kind) => {
      const read = READERS[kind];
      return read && (kind !== 'json' || owners.includes('field:$')) ? { kind, name: kind, read } : [];
    }),
    ...own.map(([name, values]) =>
      valueAspect(
        name,
        values.slice(0, 1).map(({ owner }) => owner),
        (each) => each === name,
      ),
    ),
    ...['argument', 'field'].flatMap((kind) => {
      const ofKind = owners.filter((owner) => owner.startsWith(kind));
      return ofKind.length > 0 ? valueAspect(`${kind}:(others)`, ofKind, isOther) : [];
    }),
    { kind: 'text', name: 'text', read: (answer) => freeText(answer) || undefined },
  ];
  const names = [...new Set(all.flatMap(({ kind, name }) => [kind, name]))];
  const unknown = wanted?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new InputError(`--aspects: these logs have no "${unknown}". ${suggest(unknown, names)}`);
  // A candidate that only fails would else agree on everything.
  const chosen = all.filter(
    ({ kind, name }) => !wanted || kind === 'error' || wanted.includes(kind) || wanted.includes(name),
  );
  return chosen.sort((a, b) => ASPECT_KINDS.indexOf(a.kind) - ASPECT_KINDS.indexOf(b.kind));
}

/** The arguments of a call that a check can hold a model to. */
export function withoutFreeText(value: unknown): JsonObject {
  return Object.fromEntries(Object.entries(asObject(value)).filter(([, each]) => !isFreeText(each)));
}

export function markVaried(
  aspects: readonly Aspect[],
  recorded: readonly Answer[],
): { name: string; varies: boolean }[] {
  return aspects.map(({ name, read }) => ({
    name,
    varies: new Set(recorded.flatMap((answer) => read(answer) ?? [])).size > 1,
  }));
}
