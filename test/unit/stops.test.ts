import { expect, test } from 'vitest';
import { stopFrom } from '../../lib/traffic/formats/bodies.ts';
import { loggedSpan } from '../../lib/traffic/formats/call-log.ts';
import { ROUTES } from '../../lib/wire/table.ts';
import { chatBody } from '../support/gateway.ts';
import { geminiBody, messagesBody } from '../support/native.ts';

const logged = (response) => loggedSpan({ input: 'q', response }, { fields: [] }).stop;

test.each([
  ['STOP', 'completed'],
  ['MAX_TOKENS', 'truncated'],
  ['RECITATION', 'filtered'],
  ['IMAGE_SAFETY', 'filtered'],
  ['OTHER', 'broken_off'],
  ['CONTINUATION', 'broken_off'],
  ['MALFORMED_RESPONSE', 'broken_off'],
  ['MALFORMED_FUNCTION_CALL', 'broken_off'],
])("Gemini's %s is %s to a provider, behind a proxy, in a log and in a trace", (word, stop) => {
  expect({
    provider: ROUTES.gemini.read(geminiBody('a', word)).stop,
    proxy: ROUTES.chat.read(chatBody('a', {}, word.toLowerCase())).stop,
    log: logged(geminiBody('a', word)),
    trace: stopFrom([word]),
  }).toEqual({ provider: stop, proxy: stop, log: stop, trace: stop });
});

test.each([
  ['gemini', geminiBody('a', 'A_NEW_REASON'), 'broken_off'],
  ['gemini', { promptFeedback: { blockReason: 'SAFETY' } }, 'blocked'],
  ['messages', messagesBody('a', 'a_new_reason'), 'broken_off'],
  ['messages', messagesBody('a', 'refusal'), 'refusal'],
  ['chat', chatBody('a', {}, 'eos_token'), 'completed'],
  ['chat', chatBody('a', {}, 'model_length'), 'truncated'],
  ['responses', { output: [], status: 'incomplete' }, 'truncated'],
])('a reply on %s, %j, is %s to a provider and in a log', (route, body, stop) => {
  expect({ provider: ROUTES[route].read(body).stop, log: logged(body) }).toEqual({ provider: stop, log: stop });
});
