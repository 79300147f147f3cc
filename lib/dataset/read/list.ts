import { constructFromEvents, EVENT_ID, type Event, parseEvents, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { bounded, syntaxFault } from '../../core/document.ts';
import { InputError } from '../../core/errors.ts';
import { asArray, isObject, MAX_DEPTH, tryJson } from '../../core/json.ts';
import { datasetFormat } from './format.ts';

export interface ListEntry {
  line: number;
  value: unknown;
  /** In YAML, the same value with each unquoted number as the text that was typed: "1.10" where `value` has 1.1. */
  typed?: unknown;
}

/** The document and its list stand above each row. */
const ROW_DEPTH = 2;

/** The line on which each entry of the top-level list starts. */
function entryLines(source: string, events: readonly Event[]): number[] {
  const lines: number[] = [];
  let [depth, line, counted] = [0, 1, 0];
  for (const event of events) {
    if (event.type === EVENT_ID.POP) depth--;
    else if (depth === ROW_DEPTH) {
      const start = 'start' in event ? event.start : 'valueStart' in event ? event.valueStart : counted;
      for (; counted < start; counted++) if (source[counted] === '\n') line++;
      lines.push(line);
    }
    if (event.type === EVENT_ID.DOCUMENT || event.type === EVENT_ID.SEQUENCE || event.type === EVENT_ID.MAPPING)
      depth++;
  }
  return lines;
}

/** An unquoted 0912 or +98912 is a phone number or a code. As a number it would lose its start, and a long one its end. */
function isCode(text: string): boolean {
  return /^[\d+]\d+$/.test(text) && (/^[0+]/.test(text) || !Number.isSafeInteger(Number(text)));
}

function looksLikeNumber(text: string): boolean {
  return /^[-+]?\.?\d[\w.+-]*$/.test(text);
}

/** The documents, with each unquoted scalar that `staysText` picks read as if it had quotes. */
function construct(source: string, events: readonly Event[], staysText: (text: string) => boolean): unknown[] {
  const isPicked = (event: Event): event is ScalarEvent =>
    event.type === EVENT_ID.SCALAR &&
    event.style === SCALAR_STYLE.PLAIN &&
    staysText(source.slice(event.valueStart, event.valueEnd));
  const quoted = events.map((event) => (isPicked(event) ? { ...event, style: SCALAR_STYLE.SINGLE_QUOTED } : event));
  return bounded(constructFromEvents(quoted, { source }), source).filter((document) => document !== null);
}

function holdsJsonLines(source: string): boolean {
  const [first = '', second] = source.trim().split(/\s*\n\s*/, 2);
  return second?.startsWith('{') === true && isObject(tryJson(first));
}

/** The entries of a YAML or JSON list. JSON is read as YAML too, because that parser knows where each entry starts. */
export function parseList(path: string, source: string): ListEntry[] {
  if (holdsJsonLines(source))
    throw new InputError(`${path} holds one JSON object on each line, not one list. Rename it to end in .jsonl.`);
  let documents: unknown[];
  let typed: unknown[];
  let lines: number[];
  try {
    const events = parseEvents(source, { maxDepth: MAX_DEPTH + ROW_DEPTH });
    documents = construct(source, events, isCode);
    // Programs write JSON, and to them 1.10 and 1.1 are one number. People write YAML.
    typed = datasetFormat(path) === 'yaml' ? asArray(construct(source, events, looksLikeNumber)[0]) : [];
    lines = entryLines(source, events);
  } catch (error) {
    throw syntaxFault(path, error);
  }
  const [list = [], ...others] = documents;
  if (!Array.isArray(list) || others.length > 0)
    throw new InputError(
      `${path} must hold one list of rows. Put the rows in a list at its top, with nothing around it.`,
    );
  return list.flatMap((value, at) => (value === null ? [] : [{ line: lines[at] ?? 1, value, typed: typed[at] }]));
}
