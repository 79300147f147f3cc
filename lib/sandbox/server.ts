import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readBody } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../core/errors.ts';
import { fingerprint, unitHash } from '../core/hash.ts';
import { isObject, type JsonObject, tryJson } from '../core/json.ts';
import { MODELS } from './catalogue.ts';
import { complete, countTokens, embed } from './completion.ts';
import { type Fault, Refused } from './faults.ts';
import { Ledger } from './ledger.ts';
import { Limiter, type RateLimit } from './limiter.ts';
import { breakTransport, sendJson, sendRefusal, sendStream } from './send.ts';
import { type Addressed, routeFinder } from './wires/table.ts';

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

interface Incoming extends Addressed {
  id: string;
  /** In Chat's shape, on a vendor's own route. */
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

/** A simulated AvalAI on loopback. It takes any key. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const limiter = new Limiter(options.limit ?? DEFAULT_LIMIT);
  const ledger = new Ledger(
    options.creditUsd ?? DEFAULT_CREDIT_USD,
    options.billingDelayMs ?? DEFAULT_BILLING_DELAY_MS,
  );
  const routeAt = routeFinder();
  const timesSent = new Map<string, number>();
  const statuses: Record<number, number> = {};

  async function callModel(response: ServerResponse, incoming: Incoming): Promise<void> {
    const { id, wire, body, fault, noise } = incoming;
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
    const call = { id, request: body, model, fault, noise };
    const billed = wire ? complete(call, wire) : embed(call);
    ledger.charge(id, billed);
    if (options.latencyMs) await sleep(options.latencyMs);
    if (wire && body.stream) return sendStream(response, wire.events(billed.body), incoming, fault);
    if (fault !== 'cut') return sendJson(response, 200, billed.body);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(billed.body).slice(0, 80));
  }

  async function serve(
    request: IncomingMessage,
    response: ServerResponse,
    id: string,
    route: Addressed,
  ): Promise<void> {
    const { path, wire, keyHeader = '' } = route;
    const key = /^Bearer (\S+)/.exec(request.headers.authorization ?? '')?.[1] ?? request.headers[keyHeader];
    const raw = await readBody(request);
    if (!key && path !== '/public/models') throw new Refused(401, 'invalid_api_key', 'No key was sent.');
    const sent = raw === '' ? {} : tryJson(raw);
    if (!isObject(sent)) throw new Refused(400, 'invalid_request_format', 'The body must be a JSON object.');
    const body = { ...sent, ...route.implied };
    const sameRequest = fingerprint(route.implied ? path + raw : raw);
    const nth = timesSent.get(sameRequest) ?? 0;
    timesSent.set(sameRequest, nth + 1);
    const seeded = (purpose: string): number => unitHash([purpose, options.seed ?? 1, sameRequest, nth]);
    const fault = options.fault?.({ path, body, chance: seeded('fault') });
    if (breakTransport(response, fault, String(key))) return;
    if (wire || path === '/v1/embeddings') {
      const asked = wire?.asChat?.(body, request.headers) ?? body;
      return callModel(response, { ...route, id, body: asked, fault, noise: seeded('model') });
    }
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
    const [id, route] = [randomUUID(), routeAt(request.url ?? '')];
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
    serve(request, response, id, route).catch((error) => sendRefusal(response, error, id, route));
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
