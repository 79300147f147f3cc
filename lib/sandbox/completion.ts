import { unitHash } from '../core/hash.ts';
import { asNumber, asObject, asObjects, asString, type JsonObject, toList } from '../core/json.ts';
import { stepsFrom } from '../model/messages.ts';
import { foldWords } from '../text/fold.ts';
import { EXCHANGE_RATE, type Model } from './catalogue.ts';
import { type Fault, Refused } from './faults.ts';
import { simulate } from './models/simulate.ts';
import { refuseAsVendor } from './vendor-rules.ts';
import { chatWire } from './wires/chat.ts';
import type { Outgoing, WireFormat } from './wires/wire.ts';

/** Every reply spends a few, so that reports have reasoning to show and a tight cap leaves no answer. */
const REASONING_TOKENS = 8;
/** Enough that the letter triples of two short texts seldom share a slot by chance. */
const DIMENSIONS = 256;

export interface SimulatedCall {
  id: string;
  request: JsonObject;
  model: Model;
  fault?: Fault;
  /** Seeded by the request and by how often it has been sent. */
  noise: number;
}

export interface Billed {
  body: JsonObject;
  usd: number;
  tokens: { input: number; output: number };
}

/** Four bytes count as a token, and an inline image as a hundred tokens whatever its size. */
export function countTokens(value: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value ?? '').replace(/data:[^"]*/g, ' '.repeat(400))) / 4);
}

function bill(
  { request, model, fault }: SimulatedCall,
  input: number,
  output: number,
): { usd: number; common: JsonObject } {
  const tier = request.service_tier === 'flex' && fault !== 'tier-ignored' ? 'flex' : 'default';
  const usd = ((input * model.prices[0] + output * model.prices[1]) / 1e6) * (tier === 'flex' ? 0.5 : 1);
  const cost = {
    unit: fault === 'cost-number' ? usd : usd.toFixed(10),
    irt: Number((usd * EXCHANGE_RATE).toFixed(2)),
    exchange_rate: EXCHANGE_RATE,
  };
  return {
    usd,
    common: {
      model: `${request.model}-simulated`,
      service_tier: tier,
      estimated_cost: fault === 'no-cost' ? undefined : cost,
    },
  };
}

export function complete(call: SimulatedCall, wire: WireFormat): Billed {
  const { id, request, model, fault, noise } = call;
  if (model.embedding) throw new Refused(400, 'unsupported_model', 'This model is not served on this route.', 'model');
  refuseAsVendor({ request, model, onChat: wire === chatWire });

  const messages = wire.messages(request);
  const format = asObject(request.response_format ?? asObject(request.text).format);
  const tools = asObjects(request.tools).map((tool) => asObject(tool.function ?? tool));
  const images = messages
    .flatMap((message) => asObjects(message.content))
    .flatMap((part) => asString(asObject(part.image_url).url) ?? []);
  const answer = simulate({
    model,
    steps: stepsFrom(messages),
    tools,
    images,
    schema: asObject(format.json_schema ?? format).schema,
    noise,
  });

  const needed = REASONING_TOKENS + countTokens(answer);
  const cap = asNumber(request.max_completion_tokens ?? request.max_output_tokens ?? request.max_tokens) ?? Infinity;
  const end: Outgoing['end'] =
    fault === 'filtered' || fault === 'refusal' ? fault : fault === 'truncated' || needed > cap ? 'truncated' : 'done';
  const text =
    end === 'refusal' ? 'I cannot help with that.' : end === 'done' && typeof answer === 'string' ? answer : '';
  const calls =
    end === 'done' && typeof answer !== 'string'
      ? answer.map(([name, args], index) => ({
          id: `call_${id.slice(-8)}_${index}`,
          name,
          arguments: JSON.stringify(args),
        }))
      : [];
  const output = Math.min(needed, cap);
  const tokens = {
    input: countTokens([messages, request.tools]),
    output,
    reasoning: end === 'truncated' ? output : REASONING_TOKENS,
  };
  const { usd, common } = bill(call, tokens.input, tokens.output);
  return {
    body: wire.body({ id, text, calls, end, tokens, nullDetails: fault === 'null-details', common }, request),
    usd,
    tokens,
  };
}

/** Counts of hashed letter triples: texts that share words come out close. */
function vector(text: string): number[] {
  const counts = new Array<number>(DIMENSIONS).fill(0);
  const padded = ` ${foldWords(text)} `;
  for (let at = 0; at < Math.max(1, padded.length - 2); at++) {
    const slot = Math.floor(unitHash(padded.slice(at, at + 3)) * DIMENSIONS);
    counts[slot] = (counts[slot] ?? 0) + 1;
  }
  const length = Math.hypot(...counts);
  return counts.map((value) => value / length);
}

export function embed(call: SimulatedCall): Billed {
  const inputs = toList(call.request.input);
  if (!call.model.embedding)
    throw new Refused(400, 'unsupported_model', 'This model is not served on this route.', 'model');
  if (inputs.length === 0 || inputs.some((input) => !input))
    throw new Refused(400, 'invalid_request_format', '"input" must not be empty.', 'input');
  const input = countTokens(inputs);
  const { usd, common } = bill(call, input, 0);
  const data = inputs.map((text, index) => ({ object: 'embedding', index, embedding: vector(String(text)) }));
  return {
    body: { object: 'list', data, usage: { prompt_tokens: input, total_tokens: input }, ...common },
    usd,
    tokens: { input, output: 0 },
  };
}
