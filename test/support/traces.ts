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

export const asked = (content) => ({ model: 'm', messages: [{ role: 'user', content }] });
/** One good call, and one failure of each kind. */
export const LOG = [
  { request_id: 'fine', request: asked('fine'), response: chatBody('ok'), team: 'x' },
  { request_id: 'error', request: asked('error'), status: 500 },
  { request_id: 'refused', request: asked('refused'), response: chatBody('متأسفم، نمی‌توانم کمک کنم.') },
  {
    request_id: 'cut',
    request: { instructions: 'Be kind.', input: 'cut' },
    response: { status: 'incomplete', output: [] },
  },
  {
    request_id: 'agent',
    feedback: 'thumbs_down',
    request: {
      input: [
        { role: 'User', content: 'سفارش ۰۹۱۲۳۴۵۶۷۸۹ کجاست؟' },
        { type: 'function_call', call_id: '1', name: 'find', arguments: '{"phone":"+989123456789"}' },
        { type: 'function_call_output', call_id: '1', output: '{"email":"a@example.com"}' },
      ],
    },
    response: { output: [{ type: 'message', content: [{ type: 'output_text', text: 'Ask a@example.com' }] }] },
  },
];
