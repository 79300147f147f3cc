import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readBody } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../core/errors.ts';
import { fingerprint, unitHash } from '../core/hash.ts';
import { asObject, isObject, type JsonObject, tryJson } from '../core/json.ts';
import { MODELS } from './catalogue.ts';
import { complete, countTokens, embed } from './completion.ts';
import { ERROR_FAULTS, type Fault, Refused } from './faults.ts';
import { Ledger } from './ledger.ts';
import { Limiter, type RateLimit } from './limiter.ts';
import { chatWire, responsesWire, type Wire } from './wire.ts';

export interface SandboxOptions {
  port?: number;
  seed?: number;
  latencyMs?: number;
  limit?: RateLimit;
  creditUsd?: number;
  billingDelayMs?: number;
  /** Chooses the fault for a request, if any. `chance` is a seeded number in [0, 1). */
  fault?: (request: { path: string; body: JsonObject; chance: number }) => Fault | undefined;
}

export interface Sandbox {
  /** Ends in /v1. */
  url: string;
  /** How many replies had each status. */
  statuses: Record<number, number>;
  close(): Promise<void>;
}

interface Incoming {
  id: string;
  path: string;
  key: string;
  body: JsonObject;
  fault?: Fault;
  noise: number;
}

/** So high that no run meets it, while the rate-limit headers are still sent. */
const DEFAULT_LIMIT = { requests: 100_000, windowMs: 5000 };
/** More than any shipped suite spends. */
const DEFAULT_CREDIT_USD = 100;
/** AvalAI says that a charge usually appears after 3 to 5 s. */
const DEFAULT_BILLING_DELAY_MS = 3000;

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function sendRefusal(response: ServerResponse, error: unknown, { id, path }: Pick<Incoming, 'id' | 'path'>): void {
  const {
    status,
    code,
    message,
    param = null,
  } = (error instanceof Refused ? error : new Refused(500, 'internal_server_error', messageOf(error))).refusal;
  const type = status === 401 ? 'invalid_request_error' : code;
  const flatCode = status === 401 ? 'unauthorized' : code;
  sendJson(
    response,
    status,
    path.startsWith('/user/')
      ? { error: flatCode, message }
      : { error: { message, type, param, code, request_id: id } },
  );
}

function sendStream(response: ServerResponse, events: unknown[], fault: Fault | undefined): void {
  const error = { type: 'error', error: { code: 'provider_server_error', message: 'The upstream provider failed.' } };
  const sent =
    fault === 'cut' ? events.slice(0, 2) : fault === 'stream-error' ? [...events.slice(0, 2), error] : events;
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of sent) {
    const { type } = asObject(event);
    response.write(`${type ? `event: ${type}\n` : ''}data: ${isObject(event) ? JSON.stringify(event) : event}\n\n`);
  }
  response.end();
}

/** True when the fault took the place of a reply. */
function breakTransport(response: ServerResponse, { fault, key }: Incoming): boolean {
  if (fault === 'rate-limit') response.setHeader('retry-after', '1');
  if (fault && fault in ERROR_FAULTS) {
    const [status, code] = ERROR_FAULTS[fault as keyof typeof ERROR_FAULTS];
    throw new Refused(status, code, status === 401 ? `The key ${key} is not valid.` : `Simulated fault: ${fault}.`);
  }
  if (fault === 'user-api-error') throw new Refused(500, 'internal_error', 'Simulated fault.');
  if (fault === 'user-api-limit') throw new Refused(429, 'rate_limit_exceeded', 'Simulated fault.');
  if (fault === 'html-502')
    response.writeHead(502, { 'content-type': 'text/html' }).end('<html><body><h1>502 Bad Gateway</h1></body></html>');
  if (fault === 'empty') sendJson(response, 200, { choices: [] });
  if (fault === 'reset') response.socket?.resetAndDestroy();
  return ['html-502', 'empty', 'reset', 'hang', 'user-api-hang'].includes(fault ?? '');
}

/** A simulated AvalAI on loopback. It takes any key. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const limiter = new Limiter(options.limit ?? DEFAULT_LIMIT);
  const ledger = new Ledger(
    options.creditUsd ?? DEFAULT_CREDIT_USD,
    options.billingDelayMs ?? DEFAULT_BILLING_DELAY_MS,
  );
  const wires: Partial<Record<string, Wire>> = { '/v1/chat/completions': chatWire, '/v1/responses': responsesWire() };
  const timesSent = new Map<string, number>();
  const statuses: Record<number, number> = {};

  async function callModel(response: ServerResponse, { id, path, body, fault, noise }: Incoming): Promise<void> {
    const model = MODELS.get(String(body.model));
    if (!model)
      throw new Refused(
        404,
        'model_not_found',
        `The sandbox simulates only ${[...MODELS.keys()].join(', ')}.`,
        'model',
      );
    if (!ledger.hasCredit) throw new Refused(429, 'quota_exceeded', 'The credit is used up.');
    const { allowed, headers } = limiter.take(String(body.model), countTokens(body));
    response.setHeaders(new Map(Object.entries(headers)));
    if (!allowed) throw new Refused(429, 'rate_limit_exceeded', 'Too many requests.');
    const wire = wires[path];
    const call = { id, request: body, model, fault, noise };
    const billed = wire ? complete(call, wire) : embed(call);
    ledger.charge(id, billed);
    if (options.latencyMs) await sleep(options.latencyMs);
    if (wire && body.stream) return sendStream(response, wire.events(billed.body), fault);
    if (fault !== 'cut') return sendJson(response, 200, billed.body);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(billed.body).slice(0, 80));
  }

  async function serve(request: IncomingMessage, response: ServerResponse, id: string, path: string): Promise<void> {
    const key = /^Bearer (\S+)/.exec(request.headers.authorization ?? '')?.[1];
    const raw = await readBody(request);
    if (!key && path !== '/public/models') throw new Refused(401, 'invalid_api_key', 'No key was sent.');
    const body = raw === '' ? {} : tryJson(raw);
    if (!isObject(body)) throw new Refused(400, 'invalid_request_format', 'The body must be a JSON object.');
    const sameRequest = fingerprint(raw);
    const nth = timesSent.get(sameRequest) ?? 0;
    timesSent.set(sameRequest, nth + 1);
    const seeded = (purpose: string): number => unitHash([purpose, options.seed ?? 1, sameRequest, nth]);
    const incoming = {
      id,
      path,
      key: key ?? '',
      body,
      fault: options.fault?.({ path, body, chance: seeded('fault') }),
      noise: seeded('model'),
    };
    if (breakTransport(response, incoming)) return;
    if (wires[path] || path === '/v1/embeddings') return callModel(response, incoming);
    if (path === '/user/v1/credit') return sendJson(response, 200, ledger.credit());
    if (path === '/user/v1/transactions/lookup') return sendJson(response, 200, ledger.lookUp(body));
    if (path !== '/v1/models' && path !== '/public/models')
      throw new Refused(404, 'resource_not_found', 'No such route.');
    const data = [...MODELS].map(
      ([
        name,
        {
          prices: [input, output],
          embedding,
        },
      ]) => ({ id: name, object: 'model', mode: embedding ? 'embedding' : 'chat', pricing: { input, output } }),
    );
    sendJson(response, 200, { object: 'list', data });
  }

  const server = createServer((request, response) => {
    const [id, path] = [randomUUID(), (request.url ?? '').split('?')[0] ?? ''];
    // `x-request-id` stands for the id that a CDN adds, so the User API does not know it.
    response.setHeaders(
      new Map([
        ['avalai-request-id', id],
        ['x-request-id', randomUUID()],
        ['x-avalai-sandbox', 'simulated'],
      ]),
    );
    response.on('finish', () => {
      statuses[response.statusCode] = (statuses[response.statusCode] ?? 0) + 1;
    });
    serve(request, response, id, path).catch((error) => sendRefusal(response, error, { id, path }));
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening').catch((error) => {
    throw new InputError(
      `The sandbox cannot listen on port ${options.port}: ${messageOf(error)}. Choose another with --port.`,
    );
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    statuses,
    close: async () => {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
