import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { startSandbox } from '../../lib/sandbox/server.ts';

export const chatBody = (message, more = {}, finish_reason = 'stop') => ({
  model: 'served',
  choices: [
    {
      index: 0,
      finish_reason,
      message: { role: 'assistant', ...(typeof message === 'string' ? { content: message } : message) },
    },
  ],
  usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  estimated_cost: { unit: '0.0010000000', irt: 270, exchange_rate: 270_000 },
  ...more,
});

/** A scripted gateway on loopback. `answer` returns the reply's text, or `{ status, headers, body }`. */
export async function gateway(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const sent = request.headers['content-encoding'] ? '' : await text(request);
    const body = JSON.parse(sent || '{}');
    const seen = {
      path: request.url,
      headers: request.headers,
      body,
      text: sent,
      prompt: (body.messages ?? body.input)?.at?.(-1)?.content,
      id: randomUUID(),
    };
    const given = await answer(seen, requests.push(seen) - 1);
    const reply = typeof given === 'string' ? { body: chatBody(given) } : given;
    response.writeHead(reply.status ?? 200, {
      'content-type': 'application/json',
      'avalai-request-id': seen.id,
      ...reply.headers,
    });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

/** The sandbox, serving `faults` to its first requests in turn. */
export async function sandbox({ faults = [], ...options } = {}) {
  const requests = [];
  const started = await startSandbox({ fault: (request) => faults[requests.push(request) - 1], ...options });
  onTestFinished(() => started.close());
  return { ...started, requests };
}

/** A provider with a key of its own, so that no test inherits another's rate budget or stop. */
export function connect(Provider, { url }, config = {}) {
  return new Provider({
    config: { model: 'gpt-5.5', apiBaseUrl: url, ...config },
    env: { AVALAI_API_KEY: `aa-${randomUUID()}` },
  });
}
