// Most trials send the same instructions, tools and parameters, so a check's results hold each once. The first row that
// has one lists it by number in `avalai_parts`, and every row names it as `[number]`.
import { asObject, asObjects, asString, type JsonObject, mapValues } from '../../core/json.ts';
import type { Sent, SentRequest } from '../../model/sent.ts';

const PARTS = ['instructions', 'tools', 'parameters'];
/** In characters. Prompts that differ in every trial would otherwise fill the memory of whoever reads the file. */
const BUDGET = 4_000_000;

function responseMetadata(row: JsonObject): JsonObject {
  return asObject(asObject(row.response).metadata);
}

/** A user's own provider may have a `sent` of another kind. */
function hasSent(row: JsonObject): boolean {
  const { first, requests } = asObject(responseMetadata(row).sent);
  return typeof first === 'string' && Array.isArray(requests);
}

/** Promptfoo copies a response's metadata into the row's own. That copy of what was sent is left out. */
function withRequests(row: JsonObject, change: (part: unknown) => unknown): JsonObject {
  const { avalai_parts: _parts, ...rest } = row;
  const { sent: _copy, ...metadata } = asObject(row.metadata);
  const own = responseMetadata(row);
  const requests = asObjects(asObject(own.sent).requests).map((request) =>
    mapValues(request, (value, name) => (PARTS.includes(name) ? change(value) : value)),
  );
  const sent = { ...asObject(own.sent), requests };
  return { ...rest, metadata, response: { ...asObject(row.response), metadata: { ...own, sent } } };
}

/** For the rows that are written to one file, in order. */
export class PartWriter {
  readonly #numbers = new Map<string, number>();
  #room = BUDGET;

  shortened(row: JsonObject): JsonObject {
    if (!hasSent(row)) return row;
    const added: JsonObject = {};
    const short = withRequests(row, (part) => {
      const text = JSON.stringify(part);
      if (!this.#numbers.has(text) && text.length <= this.#room) {
        this.#room -= text.length;
        added[this.#numbers.size] = part;
        this.#numbers.set(text, this.#numbers.size);
      }
      return this.#numbers.has(text) ? [this.#numbers.get(text)] : part;
    });
    return Object.keys(added).length > 0 ? { ...short, avalai_parts: added } : short;
  }
}

/** For the rows of one file, in order. A later suite in the file gives the numbers to parts of its own. */
export class PartReader {
  readonly #parts: JsonObject = {};
  readonly #known = new Map<string, readonly SentRequest[]>();
  #room = BUDGET;

  /** Call it for every row. Trials that sent the same share one list. */
  read(row: JsonObject): Sent | undefined {
    const added = Object.keys(asObject(row.avalai_parts));
    if (added.some((number) => number in this.#parts)) this.#known.clear();
    Object.assign(this.#parts, row.avalai_parts);
    if (!hasSent(row)) return undefined;
    const { first, requests } = responseMetadata(row).sent as Sent;
    const key = JSON.stringify(requests);
    if (!this.#known.has(key) && key.length <= this.#room) {
      this.#room -= key.length;
      this.#known.set(key, asObjects(asObject(responseMetadata(this.whole(row)).sent).requests).map(checked));
    }
    return { first, requests: this.#known.get(key) ?? [] };
  }

  /** The row that was read last, with each part in place of its number. */
  whole(row: JsonObject): JsonObject {
    if (!hasSent(row)) return row;
    return withRequests(row, (part) => (Array.isArray(part) ? this.#parts[String(part)] : part));
  }
}

/** A part is missing when someone has taken the row that listed it out of the file. */
function checked({ model, instructions, tools, parameters }: JsonObject): SentRequest {
  const texts = (fields: unknown): Record<string, string> => mapValues(asObject(fields), String);
  return {
    model: asString(model) ?? '',
    instructions: asString(instructions) ?? '',
    tools: texts(tools),
    parameters: texts(parameters),
  };
}
