// Reads a trial's requests, on any route, into the record of what it sent.

import { canonicalJson, fingerprint } from '../core/hash.ts';
import { asObject, asObjects, asString, type JsonObject, mapValues, toList } from '../core/json.ts';
import { withoutSecretFields } from '../core/secrets.ts';
import { VARIES } from '../model/rewrite.ts';
import type { Sent, SentRequest } from '../model/sent.ts';
import { stepsFrom } from '../model/steps.ts';
import type { MessageStep } from '../model/transcript.ts';
import { geminiFunctions } from './gemini-tools.ts';
import { flattened, type Route } from './route.ts';

/** A shorter turn, such as "yes", may stand in a prompt by chance. */
const SHORTEST_QUOTE = 12;

/** On some routes a tool's pictures come in a message of the user's. */
const ONLY_PICTURES = /^(\s*\[image\])+$/;

export interface RouteCall {
  route: Route;
  request: JsonObject;
  /** Absent when the call failed. */
  reply?: JsonObject;
  /** The places, among a rewrite's texts, of those that it held. */
  matched?: readonly number[];
}

/** The tools that a request declares on any route, also those in a namespace. */
export function declaredTools({ tools }: JsonObject): JsonObject[] {
  return asObjects(toList(tools)).flatMap((tool) => {
    const inside = [...geminiFunctions(tool), ...declaredTools(tool)];
    return inside.length > 0 ? inside : [flattened(tool)];
  });
}

function messagesIn(items: readonly unknown[]): MessageStep[] {
  return stepsFrom(items).flatMap((step) => (step.type === 'message' && !step.unread ? step : []));
}

function instructionsIn({ route, request }: RouteCall, turns: ReadonlySet<string>): string {
  const quotes = [...turns].filter(({ length }) => length >= SHORTEST_QUOTE).sort((a, b) => b.length - a.length);
  return messagesIn(route.requestMessages(request))
    .filter(({ text }) => !turns.has(text.trim()) && !ONLY_PICTURES.test(text))
    .map(({ text }) => quotes.reduce((rest, quote) => rest.replaceAll(quote, VARIES), text))
    .join('\n\n');
}

/** A tool that the vendor runs has no name, and is known by its type or, on Gemini, by its one field. */
function toolsIn(request: JsonObject): JsonObject {
  const named = declaredTools(request).map(({ name, ...tool }) => {
    const kind = tool.type === 'function' ? Object.keys(tool)[0] : tool.type;
    return [name ?? tool.server_label ?? kind, tool];
  });
  return Object.fromEntries(named);
}

/** Gemini keeps in one object what the other routes have side by side. */
function parametersIn({ route, request }: RouteCall): JsonObject {
  const { model: _model, tools: _tools, generationConfig, ...rest } = request;
  const entries = Object.entries({ ...rest, ...asObject(generationConfig) });
  return Object.fromEntries(
    entries.filter(([name, value]) => value !== undefined && !route.messageFields.includes(name)),
  );
}

function asTexts(fields: JsonObject): Record<string, string> {
  const asText = (value: unknown): string => asString(value) ?? canonicalJson(value);
  return mapValues(asObject(withoutSecretFields(fields)), asText);
}

/** A request's tools and parameters, as they are recorded. */
export function readSettings(call: RouteCall): Pick<SentRequest, 'tools' | 'parameters'> {
  return { tools: asTexts(toolsIn(call.request)), parameters: asTexts(parametersIn(call)) };
}

/** `caseTurns` are the texts that the case itself said. Undefined when no call answers a prompt. */
export function readSent(calls: readonly RouteCall[], caseTurns: readonly string[]): Sent | undefined {
  const turns = new Set(caseTurns.map((text) => text.trim()));
  const requests = new Map<string, SentRequest>();
  for (const call of calls) {
    const sent = {
      model: String(call.request.model),
      instructions: instructionsIn(call, turns),
      ...readSettings(call),
    };
    requests.set(JSON.stringify(sent), sent);
    // Only from here on, or an example in the prompt that equals the answer would be taken for it.
    for (const { text } of messagesIn(call.reply ? call.route.replyMessages(call.reply) : [])) turns.add(text.trim());
  }
  const [first] = calls;
  return first && { first: fingerprint([first.route.name, first.request]), requests: [...requests.values()] };
}
