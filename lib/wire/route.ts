import { asObject, asString, isObject, type JsonObject } from '../core/json.ts';
import type { Stop } from '../model/transcript.ts';
import type { Endpoint } from './endpoint.ts';
import type { ModelOptions } from './options.ts';

/** A provider's options with the model chosen and its files read. */
export type Settings = Omit<ModelOptions, 'model' | 'tools' | 'response_format'> & {
  model: string;
  tools?: JsonObject[];
  response_format?: JsonObject;
};

export interface WireCall {
  id: unknown;
  name: string;
  arguments: unknown;
}

export interface Reply {
  /** The answer. */
  text: string;
  /** The answer with any thinking that the model wrote before it. */
  written: string;
  reasoning?: string;
  calls: WireCall[];
  /** What else the model said or did on the way: commentary, and tools that the gateway ran itself. */
  asides?: JsonObject[];
  stop: Stop;
  /** The model has more to do, and goes on when its reply is sent back. */
  paused?: boolean;
}

/** One run's messages. The model's own go back whole, because vendors check their thinking and signatures. */
export interface Conversation {
  request(): JsonObject;
  addReply(body: JsonObject): void;
  /** `pictures` are Chat's parts. */
  addResult(call: WireCall, result: string, pictures: readonly JsonObject[]): void;
  addUser(text: string): void;
}

export interface Route extends Endpoint {
  /** Its key in the table of routes. */
  name: string;
  /** AvalAI does not promise a cost in this route's replies. */
  mayOmitCost?: boolean;
  /** Throws for an option that the route has no way to send. */
  checkOptions?(settings: Settings): void;
  /** `messages` are in Chat's shape on every route. `hasFollowUps` says that the user will write again. */
  open(messages: readonly JsonObject[], settings: Settings, hasFollowUps?: boolean): Conversation;
  read(body: JsonObject): Reply;
  /** Whether a logged body is this route's reply as it came, with the reason for its end. */
  isReply(body: JsonObject): boolean;
  /** A request's instructions and turns, and a reply's messages, each in a shape that `lib/model/shapes` reads. */
  requestMessages(request: JsonObject): unknown[];
  replyMessages(body: JsonObject): unknown[];
  /** The fields of a request that hold those messages, or that name earlier ones. */
  messageFields: readonly string[];
}

// Tools, tool choices and formats are `{type, [type]: details}` on Chat and `{type, ...details}` on Responses.
// A suite may use either.

export function flattened(value: JsonObject): JsonObject {
  const type = asString(value.type) ?? 'function';
  return isObject(value[type]) ? { type, ...asObject(value[type]) } : { ...value, type };
}

export function nested(value: JsonObject): JsonObject {
  const { type, ...details } = flattened(value);
  return type === 'function' || type === 'json_schema' ? { type, [type]: details } : value;
}

/** A tool is not forced again after its result, or the model could never give an answer. */
export function toolChoice(
  settings: Settings,
  shape: (value: JsonObject) => JsonObject,
  afterResult: boolean,
): unknown {
  const choice = settings.tool_choice;
  if (afterResult && choice !== undefined && choice !== 'none') return 'auto';
  return isObject(choice) ? shape(choice) : choice;
}
