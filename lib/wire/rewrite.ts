// Makes a rewrite in a request to any route.
import {
  asObject,
  asObjects,
  isObject,
  type JsonObject,
  mapValues,
  toList,
  tryJson,
  withoutUndefined,
} from '../core/json.ts';
import { type PartSwap, type Rewrite, type TextSwap, VARIES } from '../model/rewrite.ts';
import { LIST_MARK } from '../text/pieces.ts';
import { flattened, nested, type Route } from './route.ts';
import { readSettings } from './sent.ts';

const STARTS_PIECE = new RegExp(`(?:(?:^|\\n)[ \\t]*(?:${LIST_MARK})?|[.!?؟۔:>]["'”»)*]*\\s+)$`, 'u');
const LINE_OPENING = new RegExp(`(?<=^|\\n)[ \\t]*(?:${LIST_MARK})?$`, 'u');
/** More than any indent and mark of a list item. */
const LOOK_BACK = 40;
/** Gemini has these beside `generationConfig`, and all other parameters in it. */
const GEMINI_TOP = /^(tool_?config|safety_?settings|cached_?content|labels|stream)$/i;

interface Place {
  start: number;
  end: number;
  /** What stood for each `VARIES`. */
  varying: string[];
}

interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Where a swap's text stands as a whole piece. */
function* findPieces(text: string, find: string): Generator<Place> {
  const parts = find.split(VARIES).map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+'));
  const [opens, closes] = [find.startsWith(VARIES), find.endsWith(VARIES)];
  const source = parts.slice(Number(opens), closes ? -1 : undefined).join('([^]{0,5000}?)');
  for (const found of source ? text.matchAll(new RegExp(source, 'g')) : []) {
    const [whole, start] = [found[0], found.index];
    const end = start + whole.length;
    const ends =
      closes ||
      /^[ \t]*(\r?\n|$)/.test(text.slice(end, end + LOOK_BACK)) ||
      (/[.!?؟۔]["'”»)*]*$/.test(whole) && /\s/.test(text.charAt(end)));
    if (ends && (opens || STARTS_PIECE.test(text.slice(Math.max(0, start - LOOK_BACK), start))))
      yield { start, end, varying: found.slice(1) };
  }
}

function toSplice(text: string, { find, put, beside }: TextSwap, { start, end, varying }: Place): Splice {
  const opening = LINE_OPENING.exec(text.slice(Math.max(0, start - LOOK_BACK), start))?.[0];
  if (beside) {
    const at = beside === 'after' ? end : start - (opening?.length ?? 0);
    return { start: at, end: at, text: put };
  }
  if (put === '') {
    const [, spaces = '', lineEnd] = /^([ \t]*)(\r?\n|$)?/.exec(text.slice(end)) ?? [];
    // A list item goes with its mark and its line.
    const isLine = opening !== undefined && lineEnd !== undefined;
    return {
      start: start - (isLine ? opening.length : 0),
      end: end + spaces.length + (isLine ? lineEnd.length : 0),
      text: '',
    };
  }
  // What varies at an edge was not matched, and so is still there.
  const inner = put.slice(
    find.startsWith(VARIES) && put.startsWith(VARIES) ? VARIES.length : 0,
    find.endsWith(VARIES) && put.endsWith(VARIES) ? -VARIES.length : undefined,
  );
  return { start, end, text: inner.replaceAll(VARIES, () => varying.shift() ?? '') };
}

/** All places are found before any is changed, so one swap may stand beside a text that another replaces. */
function swapTexts(text: string, swaps: readonly TextSwap[], matched: Set<number>): string {
  const splices = swaps.flatMap((swap, index) => {
    const places =
      swap.beside && matched.has(index) ? [] : [...findPieces(text, swap.find)].slice(0, swap.beside ? 1 : undefined);
    if (places.length > 0) matched.add(index);
    return places.map((place) => toSplice(text, swap, place));
  });
  let [result, read] = ['', 0];
  for (const splice of splices.sort((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(read, Math.max(read, splice.start)) + splice.text;
    read = Math.max(read, splice.end);
  }
  return result + text.slice(read);
}

function isToolResult({ role, type, functionResponse, function_response }: JsonObject): boolean {
  return (
    role === 'tool' ||
    type === 'function_call_output' ||
    type === 'tool_result' ||
    isObject(functionResponse ?? function_response)
  );
}

/** Vendors refuse an empty piece of text, so one that a rewrite has emptied keeps a full stop. */
function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return value.trim() && !value.startsWith('data:') ? change(value) || '.' : value;
  if (Array.isArray(value)) return value.map((entry) => mapTexts(entry, change));
  if (!isObject(value) || isToolResult(value) || Object.getPrototypeOf(value) === null) return value;
  return mapValues(value, (entry, key) => (/^(role|type|data|id|name)$/.test(key) ? entry : mapTexts(entry, change)));
}

/** A list of tools, in any one shape, with the tool of this name replaced, added or left out. */
export function swapTool(
  tools: unknown,
  { name, to }: PartSwap,
  shape: (tool: JsonObject) => JsonObject,
): JsonObject[] {
  const [all, put] = [asObjects(toList(tools)), to === undefined ? [] : [shape({ name, ...asObject(tryJson(to)) })]];
  const place = all.findIndex((tool) => flattened(tool).name === name);
  return place < 0 ? [...all, ...put] : all.toSpliced(place, 1, ...put);
}

function withTool(route: Route, request: JsonObject, swap: PartSwap): JsonObject {
  if (route.name === 'gemini') {
    const { own = [], others = [] } = Object.groupBy(asObjects(toList(request.tools)), (tool) =>
      (tool.functionDeclarations ?? tool.function_declarations) ? 'own' : 'others',
    );
    const declared = own.flatMap((tool) => tool.functionDeclarations ?? tool.function_declarations);
    const functionDeclarations = swapTool(declared, swap, ({ parameters, ...tool }) => ({
      ...tool,
      parametersJsonSchema: parameters,
    }));
    return { tools: functionDeclarations.length > 0 ? [{ functionDeclarations }, ...others] : others };
  }
  const shape = (tool: JsonObject): JsonObject =>
    route.name === 'chat'
      ? nested(tool)
      : route.name === 'messages' && tool.type === 'function'
        ? { ...tool, type: undefined }
        : tool;
  const tools = swapTool(request.tools, swap, shape);
  return tools.length > 0 ? { tools } : { tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined };
}

function withPart(route: Route, request: JsonObject, swap: PartSwap): JsonObject {
  const { kind, name, from, to } = swap;
  const { tools, parameters } = readSettings({ route, request });
  if ({ model: request.model, tool: tools[name], parameter: parameters[name] }[kind] !== from) return {};
  if (kind === 'model') return { model: to };
  if (kind === 'tool') return withTool(route, request, swap);
  const value = to === undefined ? undefined : (tryJson(to) ?? to);
  if (route.name !== 'gemini' || GEMINI_TOP.test(name)) return { [name]: value };
  return { generationConfig: withoutUndefined({ ...asObject(request.generationConfig), [name]: value }) };
}

/** The fields of the request that change, and the places among the rewrite's texts of those that it held. */
export function rewriteRequest(
  route: Route,
  request: JsonObject,
  { texts = [], parts = [] }: Rewrite,
): { fields: JsonObject; matched: number[] } {
  const fields: JsonObject = {};
  const matched = new Set<number>();
  for (const name of route.messageFields.filter((each) => texts.length > 0 && request[each] !== undefined))
    fields[name] = mapTexts(request[name], (text) => swapTexts(text, texts, matched));
  for (const swap of parts) Object.assign(fields, withPart(route, { ...request, ...fields }, swap));
  return { fields, matched: [...matched] };
}

/** The places of the texts that no request of a trial held. */
export function findUnmatched({ texts = [] }: Rewrite, calls: readonly { matched?: readonly number[] }[]): number[] {
  return [...texts.keys()].filter((index) => !calls.some(({ matched }) => matched?.includes(index)));
}
