import { expect, test } from 'vitest';
import { loggedIncident } from '../../lib/traffic/formats/call-log.ts';
import { hasQuestion } from '../../lib/traffic/incident.ts';

const request = { messages: [{ role: 'user', content: 'سلام' }] };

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
])('a record with %j signals %j', (fields, signals) =>
  expect(loggedIncident({ request, ...fields }, {}).signals).toEqual(signals),
);

test.each([
  [{ request: { body: JSON.stringify(request) } }, true],
  [{ request: { messages: [{ role: 'user', content: [{ type: 'image_url', image_url: { url: 'data:' } }] }] } }, true],
  [{ request: { messages: [{ role: 'system', content: 'Be kind.' }] } }, false],
  [{ request: { messages: [{ role: 'user', parts: [{ text: 'elsewhere' }] }] } }, false],
  [{ request: { instructions: 'Be kind.' } }, false],
  [{ input: ' ' }, false],
])('%j has a question: %s', (record, found) => expect(hasQuestion(loggedIncident(record, {}).sent)).toBe(found));
