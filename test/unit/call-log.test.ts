import { expect, test } from 'vitest';
import { loggedSpan } from '../../lib/traffic/formats/call-log.ts';
import { hasQuestion } from '../../lib/traffic/incident.ts';
import { assembleRequest } from '../../lib/traffic/request.ts';

const request = { messages: [{ role: 'user', content: 'سلام' }] };
const read = (record) => assembleRequest([loggedSpan(record, { fields: [] })], '');

test.each([
  [{ status_code: 500 }, ['errors']],
  [{ 'HTTP Status': '503 Service Unavailable' }, ['errors']],
  [{ status: 'ok', statusCode: 429 }, ['errors']],
  [{ status: 'Error' }, ['errors']],
  [{ response: { status_code: 500, body: {} } }, ['errors']],
  [{ error: '', error_message: 'timed out' }, ['errors']],
  [{ feedback: { score: 0 } }, ['feedback']],
  [{ userFeedback: [{ score: 1 }, { thumbs: 'down' }] }, ['feedback']],
  [{ status_code: 200, status: 'completed', error: null, feedback: { score: 1 } }, []],
  [{ feedback: { score: null, comment: 'hm' } }, []],
])('a record with %j signals %j', (fields, signals) => expect(read({ request, ...fields }).signals).toEqual(signals));

test.each([
  [{ request: { body: JSON.stringify(request) } }, true],
  [{ request: { messages: [{ role: 'user', content: [{ type: 'image_url', image_url: { url: 'data:' } }] }] } }, true],
  [{ request: { messages: [{ role: 'system', content: 'Be kind.' }] } }, false],
  [{ request: { messages: [{ role: 'user', parts: [{ text: 'elsewhere' }] }] } }, false],
  [{ request: { instructions: 'Be kind.' } }, false],
  [{ input: ' ' }, false],
])('%j has a question: %s', (record, found) => expect(hasQuestion(read(record).sent)).toBe(found));

test('a record with neither an answer nor an error is no success', () => {
  expect([read({ request }).failed, read({ request, status: 200 }).failed]).toEqual([true, false]);
});

test.each([
  [
    { system: 'Be kind.', ...request },
    {
      role: 'assistant',
      content: [{ type: 'text', text: 'درو' }],
      stop_reason: 'max_tokens',
      usage: { input_tokens: 7, output_tokens: 3 },
    },
  ],
  [
    { contents: [{ role: 'user', parts: [{ text: 'سلام' }] }] },
    {
      candidates: [{ content: { role: 'model', parts: [{ text: 'درو' }] }, finishReason: 'MAX_TOKENS' }],
      usageMetadata: { promptTokenCount: 7, totalTokenCount: 10 },
    },
  ],
])('the bodies of the Messages and Gemini routes are read: %#', (body, response) => {
  const found = read({ request: body, response });
  expect(found).toMatchObject({ output: 'درو', signals: ['truncation'], inputTokens: 7, outputTokens: 3 });
  expect(found.sent.at(-1)).toEqual({ role: 'user', content: 'سلام' });
});
