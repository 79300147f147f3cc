import { join } from 'node:path';
import { requestsIn } from '../../lib/traffic/read.ts';
import { chatBody } from './gateway.ts';
import { project } from './project.ts';

export const START = Date.UTC(2026, 2, 1);
export const HOUR = 3_600_000;

const typed = (value) => (typeof value === 'number' ? { intValue: String(value) } : { stringValue: value });
const pairs = (object) => Object.entries(object).map(([key, value]) => ({ key, value: typed(value) }));
const nanoseconds = (ms) => `${START + ms}000000`;

/** An OTLP span of the trace "t", from `at` to `until` in milliseconds. */
export const span = (id, parent, attributes = {}, { at = 0, until = at + 10, events = [], ...more } = {}) => ({
  traceId: 't',
  spanId: id,
  parentSpanId: parent,
  name: id,
  startTimeUnixNano: nanoseconds(at),
  endTimeUnixNano: nanoseconds(until),
  attributes: pairs(attributes),
  events: events.map(([name, fields]) => ({ name, attributes: pairs(fields) })),
  ...more,
});
export const batch = (...spans) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
export const said = (role, part) => ({
  role,
  parts: [typeof part === 'string' ? { type: 'text', content: part } : part],
});

/** The attributes of a GenAI call of 10 and 2 tokens. */
export const chat = (input, output?, more = {}) => ({
  'gen_ai.operation.name': 'chat',
  'gen_ai.request.model': 'm',
  'gen_ai.input.messages': JSON.stringify(typeof input === 'string' ? [said('user', input)] : input),
  ...(output && {
    'gen_ai.output.messages': JSON.stringify([said('assistant', output)]),
    'gen_ai.usage.input_tokens': 10,
    'gen_ai.usage.output_tokens': 2,
  }),
  ...more,
});

/** An application's own log of `size` requests in each hour. `change` gives what differs in one of them. */
export const hours = (count, size, change = (_hour, _index) => ({})) =>
  Array.from({ length: count * size }, (_, number) => {
    const [hour, index] = [Math.floor(number / size), number % size];
    const { question = `سؤال ${number}`, answer = '{"ok":true}', finish, ...more } = change(hour, index) ?? {};
    return {
      time: new Date(START + hour * HOUR + index * 1000).toISOString(),
      request_id: `r-${hour}-${index}`,
      latency_ms: 100 + index,
      request: { model: 'm', messages: [{ role: 'user', content: question }] },
      response: 'error' in more ? undefined : chatBody(answer, {}, finish),
      ...more,
    };
  });

export async function readPaths(paths, fields = []) {
  const skips = [];
  const requests = await Array.fromAsync(requestsIn(paths, { fields, onSkip: (skip) => skips.push(skip) }));
  return { requests, skips };
}

/** The requests in a folder of these files. */
export function readFiles(files, fields?) {
  const inFolder = Object.entries(files).map(([name, content]) => [join('logs', name), content]);
  return readPaths([project(Object.fromEntries(inFolder), { linked: false }).path('logs')], fields);
}
