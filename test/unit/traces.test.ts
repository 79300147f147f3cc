import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../lib/core/errors.ts';
import { spansIn } from '../../lib/traffic/formats/table.ts';
import { toDatasetRow } from '../../lib/traffic/incident.ts';
import { assembleRequest } from '../../lib/traffic/request.ts';
import { readTime } from '../../lib/traffic/span.ts';
import { jsonl } from '../support/project.ts';
import { batch, chat, hours, readFiles, START, said, span } from '../support/traces.ts';

const SEEDED = { seed: 20_260_301, numRuns: 60 };
const FAILED = { status: { code: 'STATUS_CODE_ERROR', message: 'down' } };
const agent = { 'gen_ai.operation.name': 'invoke_agent' };
const tool = (name, result) => ({
  'gen_ai.operation.name': 'execute_tool',
  'gen_ai.tool.name': name,
  'gen_ai.tool.call.result': result,
});
const asks = (name, args = {}) => ({ type: 'tool_call', id: name, name, arguments: args });
const requestIn = (...spans) => assembleRequest(spansIn(batch(...spans), { fields: [] }), '');

/** An agent whose first call is reported twice, and whose tool is a sub-agent with a tool of its own. */
const RUN = [
  span('root', 'missing', { ...agent, 'gen_ai.usage.input_tokens': 999 }, { until: 900 }),
  span('wrapper', 'root', chat('سفارش؟', asks('helper')), { at: 1, until: 90 }),
  span('first', 'wrapper', chat('سفارش؟', asks('helper')), { at: 2 }),
  span('helper', 'root', tool('helper', 'found'), { at: 100, until: 400 }),
  span('inner', 'helper', chat('look it up', asks('find', { n: 1 })), { at: 110 }),
  span('find', 'helper', tool('find', '{"city":"قم"}'), { at: 200 }),
  span('inner answer', 'helper', chat('look it up', 'inner words'), { at: 300 }),
  span('last', 'root', chat([said('tool', { type: 'tool_call_response', id: 'helper', response: 'found' })], 'در قم'), {
    at: 500,
  }),
];

test('a trace is one request, however its spans are ordered, repeated and divided among files', () => {
  const pieces = fc.tuple(fc.shuffledSubarray(RUN, { minLength: RUN.length }), fc.subarray(RUN), fc.nat(RUN.length));
  return fc.assert(
    fc.asyncProperty(pieces, async ([spans, again, cut]) => {
      const { requests } = await readFiles({
        'a.jsonl': jsonl(spans.slice(0, cut).map((each) => batch(each))),
        'deep/b.json.gz': gzipSync(JSON.stringify(batch(...spans.slice(cut), ...again), null, 1)),
      });
      expect(requests).toMatchObject([{ calls: 4, inputTokens: 40, outputTokens: 8, latencyMs: 900, output: 'در قم' }]);
      const row = toDatasetRow(requests[0], { owner: '' });
      expect([row.item.input, row.tool_results]).toEqual([
        'سفارش؟',
        { helper: [{ when: {}, result: 'found' }], find: [{ when: { n: 1 }, result: { city: 'قم' } }] },
      ]);
      expect(JSON.stringify(row)).not.toMatch(/look it up|inner words/);
    }),
    SEEDED,
  );
});

test.each([
  ['a retry that worked', [span('a', '', chat('q'), FAILED), span('b', '', chat('q', 'a'), { at: 20 })], false],
  ['a last call that failed', [span('a', '', chat('q', 'a')), span('b', '', chat('q'), { at: 20, ...FAILED })], true],
  [
    'a server that failed after the answer',
    [span('http', '', {}, FAILED), span('a', 'http', chat('q', 'a'), { at: 1 })],
    true,
  ],
  ['an agent that failed before any call', [span('root', '', agent, FAILED)], true],
  ['an exception with no status', [span('a', '', chat('q'), { events: [['exception', {}]] })], true],
  ['a side task that failed', [span('a', '', chat('q', 'a')), span('upload', '', {}, { at: 20, ...FAILED })], false],
])('%s fails the request: %#', (_, spans, failed) => expect(requestIn(...spans).failed).toBe(failed));

test('two libraries beside each other count once, and two calls in parallel twice', () => {
  const beside = (name) =>
    requestIn(span('a', '', chat('q', 'a')), span('b', '', chat('q', 'a'), { at: 1, name })).calls;
  expect([beside('another library'), beside('a')]).toEqual([1, 2]);
});

test('a later turn is a follow-up, and a guard after the answer is not the answer', () => {
  const later = [said('user', 'one'), said('assistant', 'first'), said('user', 'two')];
  const request = requestIn(
    span('root', '', { 'openinference.span.kind': 'CHAIN', 'output.value': 'second' }),
    span('a', 'root', chat('one', 'first'), { at: 1 }),
    span('b', 'root', chat(later, 'second'), { at: 20 }),
    span('guard', 'root', chat('Is it safe?', 'safe'), { at: 40 }),
  );
  expect(toDatasetRow(request, { owner: '' })).toMatchObject({
    item: { input: 'one' },
    follow_ups: ['two'],
    sample: { output_text: 'second' },
  });
});

test('a total is unknown when one call does not report its part', () => {
  const request = requestIn(
    span('a', '', chat('q', 'a', { 'operation.cost': 1 })),
    span('b', '', chat('q', 'b'), { at: 20 }),
  );
  expect([request.inputTokens, request.costUsd]).toEqual([20, undefined]);
});

const LOG = hours(1, 3, () => ({ question: 'a "}]\\ \u2028 [{' }));
const pretty = (value) => JSON.stringify(value, null, 2);
test.each(
  Object.entries({
    'lines with CRLF and a mark': `\uFEFF\r\n${jsonl(LOG).replaceAll('\n', '\r\n')}`,
    'an array': pretty(LOG),
    'an array on each line': jsonl([LOG.slice(0, 1), LOG.slice(1)]),
    'arrays one after another': pretty(LOG.slice(0, 1)) + pretty(LOG.slice(1)),
    'objects one after another': LOG.map(pretty).join('\n'),
    'a page of an API': pretty({ data: LOG, meta: { page: 1 } }),
    'one very long line': JSON.stringify({ data: LOG.map((record) => ({ ...record, padding: 'x'.repeat(5e5) })) }),
    'UTF-16': Buffer.from(`\uFEFF${jsonl(LOG)}`, 'utf16le'),
  }),
)('a file may be %s', async (_, content) => {
  const { requests, skips } = await readFiles({ 'a.json': content });
  expect([requests.map(({ id }) => id), skips]).toEqual([LOG.map(({ request_id }) => request_id), []]);
});

test('what is skipped is said, and a model that writes a replacement character is not', async () => {
  const [garbled] = hours(1, 1, () => ({ answer: '\uFFFD\uFFFD\uFFFD' }));
  const { requests, skips } = await readFiles({
    'a.jsonl': `{"cut\n${jsonl([garbled, { other: 1 }, batch(span('health', ''))])}`,
    'b.log.1': '',
    'notes.txt': 'x',
  });
  expect([requests.length, skips.map(({ reason }) => reason)]).toEqual([
    1,
    ['other_file', 'damaged', 'unknown', 'empty_file', 'no_call'],
  ]);
});

test.each([
  [{ 'a.jsonl': jsonl(LOG), 'b.json': '{"name":"x"}' }, /b.json has no record that could be read.*--map/],
  [{ 'a.json': batch(span('health', '')) }, /no model call/],
  [{ 'a.jsonl': '\n' }, /it is empty/],
  [{ 'a.json': pretty(LOG).slice(0, -40) }, /cut short or damaged after record 2/],
  [{ 'a.json.gz': gzipSync(jsonl(LOG)).subarray(0, 60) }, /cut short, or is not a gzip file/],
  [{ 'a.json': gzipSync(jsonl(LOG)) }, /ends in .gz/],
  [{ 'a.json': `[\n${'['.repeat(1e5)}` }, /over the limit/],
  [{ 'a.txt': '' }, /holds no .json/],
])('a folder that cannot be read is an error: %#', async (files, message) => {
  const error = await readFiles(files).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message]).toEqual([true, expect.stringMatching(message)]);
});

test('a time is the same in every unit and spelling', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1e9, max: 4e9 }), (seconds) => {
      const iso = new Date(seconds * 1e3).toISOString();
      const tehran = new Date(seconds * 1e3 + 12_600_000).toISOString().replace('Z', '+03:30');
      const spellings = [
        seconds,
        seconds * 1e3,
        seconds * 1e6,
        `${seconds}000000000`,
        [seconds, 0],
        iso,
        tehran,
        iso.slice(0, 19).replace('T', ' '),
      ];
      for (const spelling of spellings) expect(readTime(spelling)).toBeCloseTo(seconds * 1e3, 1);
    }),
    SEEDED,
  );
  expect(['۲۰۲۶-۰۳-۰۱', '1404-12-10 00:00', '01/03/2026', 0, ''].map(readTime)).toEqual([
    START,
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
});

test('no value in any field of a trace makes a reader throw', () => {
  const places = (value, path = []) =>
    typeof value === 'object' && value
      ? [path, ...Object.keys(value).flatMap((key) => places(value[key], [...path, key]))]
      : [path];
  const flat = RUN.map((each) => ({
    ...each,
    attributes: Object.fromEntries(each.attributes.map(({ key, value }) => [key, value.stringValue])),
  }));
  const samples = [
    batch(...RUN),
    { spans: flat },
    LOG[0],
    { ...LOG[0].request, spend: 1, startTime: 1, response: LOG[0].response, metadata: {} },
    {
      trace: { id: 't', input: '', scores: [{}] },
      observations: [{ type: 'GENERATION', input: LOG[0].request, output: LOG[0].response, usageDetails: {} }],
    },
  ];
  const targets = fc
    .constantFrom(...samples)
    .chain((sample) => fc.constantFrom(...places(sample).slice(1)).map((path) => [sample, path]));
  fc.assert(
    fc.property(targets, fc.oneof(fc.jsonValue(), fc.json()), ([sample, path], value) => {
      const record = structuredClone(sample);
      path.slice(0, -1).reduce((inner, key) => inner[key], record)[path.at(-1)] = value;
      const request = assembleRequest(spansIn(record, { fields: ['team'] }) ?? [], '');
      if (request) expect(toDatasetRow(request, { owner: '' }).case_id).toMatch(/^mined-/);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});
