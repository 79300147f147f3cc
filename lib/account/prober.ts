// Makes one target's probe calls, and notes what the replies show of the gateway.

import { asNumber, asString, type JsonObject } from '../core/json.ts';
import { type Finished, runConversation } from '../gateway/agent/loop.ts';
import { scripted } from '../gateway/agent/user.ts';
import { GatewayClient } from '../gateway/client.ts';
import type { Exchange } from '../gateway/exchange.ts';
import { rateReadings } from '../gateway/rate-headers.ts';
import type { Endpoint } from '../wire/endpoint.ts';
import type { ConnectionOptions, Environment } from '../wire/options.ts';
import type { Route, Settings } from '../wire/route.ts';
import { readUsage } from '../wire/usage.ts';
import type { FirstReply, ProbeResult } from './checkup.ts';

/** One retry gets past a dropped request, and an outage is still reported soon. */
const ATTEMPTS = 2;
/** A tool call and the answer to its result show both kinds of request that an agent sends. */
const MAX_STEPS = 2;
/** AvalAI states a cost to this many places, and an embedding's needs most of them. */
const COST_DIGITS = 10;

export interface ProbeRequest {
  /** What a departure calls the reply. */
  name: string;
  messages: JsonObject[];
  followUps?: string[];
}

export class Prober {
  readonly departures: string[] = [];
  /** What the first reply showed, and the model that it was asked of. */
  first: { sample: FirstReply; findings: ProbeResult[]; model: string } | undefined;
  readonly #client: GatewayClient;

  constructor(connection: ConnectionOptions, env: Environment) {
    this.#client = new GatewayClient({ ...connection, maxAttempts: ATTEMPTS }, env);
  }

  /** Throws a GatewayFault. */
  async send(name: string, endpoint: Endpoint | Route, request: JsonObject): Promise<Exchange> {
    const exchange = await this.#client.send(endpoint, request);
    for (const departure of this.#listDepartures(exchange, 'mayOmitCost' in endpoint))
      if (!this.departures.some((said) => said.includes(departure)))
        this.departures.push(`The ${name} reply ${departure}.`);
    this.first ??= this.#toSample(request, exchange);
    return exchange;
  }

  /** Goes through the providers' own loop, so the requests are the run's. No tool of the suite is ever run. */
  converse(route: Route, settings: Settings, { name, messages, followUps }: ProbeRequest): Promise<Finished> {
    return runConversation({
      route,
      settings: { ...settings, keepThinking: false, maxSteps: Math.min(MAX_STEPS, settings.maxSteps ?? MAX_STEPS) },
      messages,
      speak: followUps?.length ? scripted(followUps) : undefined,
      send: (request) => this.send(name, route, request),
      runTool: async (call) => ({ ...call, result: 'ok' }),
    });
  }

  /** AvalAI's documents promise no cost and no tier on the native routes. */
  #listDepartures({ body, requestId }: Exchange, isNative: boolean): string[] {
    const { input, usd } = readUsage(body, undefined);
    const isEmbedding = Array.isArray(body.data);
    return [
      !requestId && 'has no avalai-request-id header, so "cost" cannot look it up',
      !isNative &&
        usd === undefined &&
        'has no estimated_cost, so its cost is unknown unless the provider has "prices"',
      input === undefined && 'has no token usage',
      !this.first &&
        rateReadings(this.#client.headers).length === 0 &&
        'has no readable x-ratelimit headers, so pacing must learn from 429s',
      !this.first &&
        !isEmbedding &&
        !isNative &&
        body.service_tier === undefined &&
        'does not say which service tier served it',
    ].filter((departure) => departure !== false);
  }

  #toSample(request: JsonObject, { body, latencyMs, requestId, simulated }: Exchange): Prober['first'] {
    const { usd, input: inputTokens, output: outputTokens = 0 } = readUsage(body, undefined);
    const [requestsPerMinute, tokensPerMinute] = ['requests', 'tokens'].map((bucket) =>
      asNumber(this.#client.headers?.get(`x-ratelimit-limit-${bucket}`)),
    );
    const asked = asString(request.service_tier);
    const serviceTier = asString(body.service_tier) ?? asked;
    const shown = (name: string, value: string | undefined, fix = ''): ProbeResult => ({
      name,
      ok: value !== undefined,
      needed: false,
      detail: value ?? `not in the reply${fix}`,
    });
    const cost = usd?.toLocaleString('en-US', { maximumFractionDigits: COST_DIGITS });
    const findings = [
      shown('cost', cost && `$${cost}`, '. Set "prices", or let "avalai-eval cost" fetch the bill'),
      shown('request id', requestId),
    ];
    if (asked) {
      const ok = serviceTier === asked;
      const detail = ok ? asked : `${asked} was asked for, and ${serviceTier} was served`;
      findings.push({ name: 'service tier', ok, needed: false, detail });
    }
    return {
      sample: { latencyMs, inputTokens, outputTokens, serviceTier, requestsPerMinute, tokensPerMinute, simulated },
      findings,
      model: String(request.model),
    };
  }
}
