// A scripted gateway on all four routes. Its model looks up order 7, then order 8, and then answers.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { sendJson, sendRefusal, sendStream } from '../../lib/sandbox/send.ts';
import { routeFinder } from '../../lib/sandbox/wires/table.ts';
import { need } from '../../lib/sandbox/wires/wire.ts';

export const KEY = 'sandbox-key';
export const ANSWER = 'سفارش شما در تبریز است. Order 7 is on its way.';
/** This model writes the second order's number as a word, and gives the same answer. Only Gemini's route minds a name. */
export const CARELESS = 'gemini-careless';
/** As at AvalAI, only Chat and Responses say what a call cost. */
export const USD_A_CALL = 0.004;
export const PRICES = { input: 2, output: 10 };
/** The addresses that AvalAI documents. */
const DOCUMENTED = /^\/v1\/(chat\/completions|responses|messages)$|^\/v1beta\/models\/[^/]+$/;

function replyTo(model, results) {
  const id = randomUUID();
  const order_id = [7, model === CARELESS ? 'eight' : 8][results];
  const call = { id: `call_${id.slice(-8)}`, name: 'find_order', arguments: JSON.stringify({ order_id }) };
  const said =
    results === 2
      ? { text: ANSWER, calls: [], tokens: { input: 150, output: 30, reasoning: 8 } }
      : { text: '', calls: [call], tokens: { input: 100, output: 20, reasoning: 8 } };
  return { id, ...said, end: 'done', common: { model, estimated_cost: { unit: String(USD_A_CALL) } } };
}

export async function scriptedGateway() {
  const routeAt = routeFinder();
  const requests = [];

  async function serve(request, response, route) {
    const { path, wire, implied } = route;
    if (request.method === 'GET') return sendJson(response, 200, { data: [{ id: CARELESS, pricing: PRICES }] });
    const body = { ...(await json(request)), ...implied };
    need(DOCUMENTED.test(path), `There is no route at ${path}.`);
    const { authorization, 'x-api-key': key = authorization } = request.headers;
    need(key?.endsWith(KEY) && !JSON.stringify([request.url, request.headers]).includes('stand-in'), 'Wrong key.');
    const asked = wire.asChat?.(body, request.headers) ?? body;
    const reply = replyTo(body.model, wire.messages(asked).filter(({ role }) => role === 'tool').length);
    requests.push({ id: reply.id, path, model: body.model, stream: body.stream === true });
    response.setHeader('avalai-request-id', reply.id);
    // As at OpenAI, a reply on Responses repeats these, and some instrumentation reads them there.
    const repeated = path.endsWith('/responses') ? { instructions: body.instructions, tools: body.tools } : {};
    if (!body.stream) return sendJson(response, 200, { ...wire.body(reply, asked), ...repeated });
    // As at OpenAI, a Chat stream has its usage only when it is asked for.
    const isSent = ({ choices }) => choices?.length !== 0 || body.stream_options?.include_usage;
    sendStream(response, wire.events(wire.body(reply, asked)).filter(isSent), route);
  }

  const server = createServer((request, response) => {
    const route = routeAt(request.url);
    serve(request, response, route).catch((error) => sendRefusal(response, error, randomUUID(), route));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, close };
}
