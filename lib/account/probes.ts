import { messageOf } from '../core/errors.ts';
import { asNumber, asObject, type JsonObject, tryJson } from '../core/json.ts';
import { type Exchange, GatewayClient } from '../gateway/client.ts';
import { GatewayFault } from '../gateway/fault.ts';
import type { Environment } from '../gateway/options.ts';
import { rateReadings } from '../gateway/rate-headers.ts';
import type { Reply, Route, Settings } from '../gateway/routes/route.ts';
import { usageOf } from '../gateway/usage.ts';
import { quote } from '../text/display.ts';

export interface Finding {
  name: string;
  ok: boolean;
  /** The suite cannot run without it. */
  needed: boolean;
  detail: string;
}

export interface Diagnosis {
  findings: Finding[];
  /** Where the replies differ from what AvalAI documents. */
  departures: string[];
  /** From the text probe. */
  sample?: {
    latencyMs: number;
    outputTokens: number;
    requestsPerMinute?: number;
    tokensPerMinute?: number;
    simulated?: boolean;
  };
}

interface Probe {
  name: string;
  prompt: string;
  settings: Partial<Settings>;
  needed: boolean;
  fault(reply: Reply, exchange: Exchange): string | false;
}

const SAY_OK = 'Reply with: ok';
const OK_SCHEMA = {
  type: 'object',
  additionalProperties: false,
  required: ['ok'],
  properties: { ok: { type: 'boolean' } },
};
const hasText = ({ text, stop }: Reply): string | false => text === '' && `no text came (${stop})`;

function probesFor(suite: Settings): Probe[] {
  return [
    { name: 'text', prompt: SAY_OK, settings: {}, needed: true, fault: hasText },
    {
      name: 'tools',
      prompt: 'Call the tool "report" with ok set to true.',
      settings: { tools: [{ name: 'report', description: 'Reports a result.', parameters: OK_SCHEMA }] },
      needed: suite.tools !== undefined,
      fault: ({ calls, text }) =>
        calls[0]?.name !== 'report' && `the model did not call the tool, and said ${quote(text)}`,
    },
    {
      name: 'JSON schema',
      prompt: 'Is water wet?',
      settings: { response_format: { type: 'json_schema', name: 'answer', strict: true, schema: OK_SCHEMA } },
      needed: suite.response_format !== undefined,
      fault: ({ text }) => typeof asObject(tryJson(text)).ok !== 'boolean' && `the schema was ignored: ${quote(text)}`,
    },
    {
      name: 'streaming',
      prompt: SAY_OK,
      settings: { stream: true },
      needed: suite.stream === true,
      fault: (reply, { firstTokenMs }) =>
        hasText(reply) || (firstTokenMs === undefined && 'the reply came whole, not as a stream'),
    },
    {
      name: 'temperature',
      prompt: SAY_OK,
      settings: { temperature: suite.temperature ?? 0 },
      needed: typeof suite.temperature === 'number',
      fault: hasText,
    },
  ];
}

function departuresOf(name: string, { body, requestId }: Exchange, headers: Headers | undefined): string[] {
  const { input, usd } = usageOf(body, undefined);
  return [
    !requestId && 'has no avalai-request-id header, so "cost" cannot look it up',
    usd === undefined && 'has no estimated_cost, so its cost is unknown unless the provider has "prices"',
    input === undefined && 'has no token usage',
    name === 'text' &&
      rateReadings(headers).length === 0 &&
      'has no readable x-ratelimit headers, so pacing must learn from 429s',
    name === 'text' && body.service_tier === undefined && 'does not say which service tier served it',
  ].filter((departure) => departure !== false);
}

/** Five tiny calls to one model on one route. They stop when plain text does not work. */
export async function diagnose(route: Route, suite: Settings, env: Environment): Promise<Diagnosis> {
  const client = new GatewayClient({ ...suite, maxAttempts: 2 }, env);
  const diagnosis: Diagnosis = { findings: [], departures: [] };
  for (const { name, prompt, settings, needed, fault } of probesFor(suite)) {
    const messages: JsonObject[] = [{ role: 'user', content: prompt }];
    // The cap leaves a reasoning model room to think, and still bounds the bill.
    const request = route
      .open(messages, {
        model: suite.model,
        reasoning_effort: suite.reasoning_effort,
        max_output_tokens: 1000,
        ...settings,
      })
      .request();
    try {
      const exchange = await client.send(route, request);
      const detail = fault(route.read(exchange.body), exchange);
      diagnosis.findings.push({ name, ok: !detail, needed, detail: detail || `${exchange.latencyMs} ms` });
      // Each is said of the first reply that shows it.
      for (const departure of departuresOf(name, exchange, client.headers))
        if (!diagnosis.departures.some((said) => said.includes(departure)))
          diagnosis.departures.push(`The ${name} reply ${departure}.`);
      if (name !== 'text') continue;
      const { usd, output = 0 } = usageOf(exchange.body, undefined);
      const [requestsPerMinute, tokensPerMinute] = ['requests', 'tokens'].map((bucket) =>
        asNumber(client.headers?.get(`x-ratelimit-limit-${bucket}`)),
      );
      diagnosis.sample = {
        latencyMs: exchange.latencyMs,
        outputTokens: output,
        requestsPerMinute,
        tokensPerMinute,
        simulated: exchange.simulated,
      };
      diagnosis.findings.push(
        {
          name: 'cost',
          ok: usd !== undefined,
          needed: false,
          detail: usd === undefined ? 'not in the reply' : `$${usd}`,
        },
        {
          name: 'request id',
          ok: exchange.requestId !== undefined,
          needed: false,
          detail: exchange.requestId ?? 'not in the reply',
        },
      );
    } catch (error) {
      if (!(error instanceof GatewayFault)) throw error;
      diagnosis.findings.push({ name, ok: false, needed, detail: messageOf(error) });
      if (name === 'text') break;
    }
  }
  return diagnosis;
}
