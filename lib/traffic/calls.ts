// Which spans of a trace are its model calls and tool runs, each counted once.
import { asObject, withoutUndefined } from '../core/json.ts';
import type { CallSetup, Span } from './span.ts';

/** What a wrapper may know that the call inside it does not. */
const LENT = [
  'sent',
  'setup',
  'reply',
  'output',
  'stop',
  'model',
  'askedModel',
  'inputTokens',
  'outputTokens',
  'costUsd',
] as const;
/** Deeper than any real trace. It ends the walk when ids make a circle. */
const MAX_ANCESTORS = 200;

function isKnown(value: unknown): boolean {
  return value !== undefined && !(Array.isArray(value) && value.length === 0);
}

/** An SDK's own span has the parameters and no tools, and the one around it has both. */
function joinSetups(own: CallSetup, other: CallSetup): CallSetup {
  return {
    tools: own.tools.length > 0 ? own.tools : other.tools,
    isHosted: own.isHosted || other.isHosted,
    continues: own.continues || other.continues,
    parameters: { ...other.parameters, ...own.parameters },
  };
}

function borrow(call: Span, from: Span): void {
  if (call.setup && from.setup) call.setup = joinSetups(call.setup, from.setup);
  for (const field of LENT)
    if (!isKnown(call[field]) && isKnown(from[field])) Object.assign(call, { [field]: from[field] });
}

/** Two libraries that watch one call write spans side by side, which share its time and its response or its counts. */
function areTwins(first: Span, second: Span): boolean {
  if (!(Number(second.start) < Number(first.end)) || first.name === second.name) return false;
  if (first.responseId && second.responseId) return first.responseId === second.responseId;
  return (
    Boolean(first.inputTokens) && first.inputTokens === second.inputTokens && first.outputTokens === second.outputTokens
  );
}

/** Log records give their messages to the span with their id. With no such span, they are the call. */
function withEvents(spans: readonly Span[]): Span[] {
  const whole = spans.filter(({ kind }) => kind !== 'event');
  for (const [id, events] of Map.groupBy(
    spans.filter(({ kind }) => kind === 'event'),
    (event) => event.id,
  )) {
    const owner = whole.find((span) => span.id === id && span.kind !== 'score');
    const sent = events.flatMap((event) => event.sent ?? []);
    const call: Span = Object.assign({}, ...events.toReversed().map(withoutUndefined), { kind: 'call', sent });
    if (!owner) whole.push(call);
    else if (owner.kind === 'call') borrow(owner, call);
    else if (owner.kind !== 'tool') whole.push({ ...call, id: undefined, parent: id });
  }
  return whole;
}

/** The spans of one trace, in the order in which they began. */
export class SpanTree {
  readonly spans: Span[];
  /** The innermost calls. */
  readonly calls: Span[];
  readonly tools: Span[];
  readonly #byId: Map<string | undefined, Span>;

  constructor(given: readonly Span[]) {
    this.spans = withEvents(given).sort((a, b) => (a.start ?? Infinity) - (b.start ?? Infinity) || 0);
    this.#byId = new Map(this.spans.flatMap((span) => (span.id === undefined ? [] : [[span.id, span]])));
    this.calls = this.#innermost();
    this.tools = this.spans.filter(({ tool }, index, all) => {
      const outer = this.ancestors(all[index] as Span).find(({ kind }) => kind === 'tool' || kind === 'call');
      return tool && tool.name !== asObject(outer?.tool).name;
    });
  }

  /** The nearest first. */
  ancestors(span: Span): Span[] {
    const found: Span[] = [];
    for (
      let up = this.#byId.get(span.parent);
      up && up !== span && found.length < MAX_ANCESTORS;
      up = this.#byId.get(up.parent)
    )
      found.push(up);
    return found;
  }

  /** A sub-agent works inside a tool. */
  isDelegated(span: Span): boolean {
    return this.ancestors(span).some(({ kind }) => kind === 'tool');
  }

  #findWrappers(call: Span): Span[] {
    const above = this.ancestors(call);
    const tool = above.findIndex(({ kind }) => kind === 'tool');
    return above.slice(0, tool < 0 ? undefined : tool).filter(({ kind }) => kind === 'call');
  }

  #innermost(): Span[] {
    const all = this.spans.filter(({ kind }) => kind === 'call');
    const wrappers = new Set(all.flatMap((call) => this.#findWrappers(call)));
    const calls: Span[] = [];
    for (const call of all.filter((each) => !wrappers.has(each))) {
      const previous = calls.at(-1);
      if (previous && areTwins(previous, call)) borrow(previous, call);
      else calls.push(call);
    }
    const wrapped = calls.flatMap((call) => this.#findWrappers(call).map((wrapper) => ({ wrapper, call })));
    // A wrapper of several calls holds their total, which belongs to none of them.
    for (const [wrapper, [only, another]] of Map.groupBy(wrapped, (pair) => pair.wrapper))
      if (only && !another) borrow(only.call, wrapper);
    return calls;
  }
}
