// The calls of one trace, joined into one conversation.

import { canonicalJson } from '../core/hash.ts';
import { asObject, asObjects, asText, type JsonObject } from '../core/json.ts';
import { contentText } from '../model/messages.ts';
import type { SpanTree } from './calls.ts';
import { lastQuestion, toolCall, toolMessage } from './formats/bodies.ts';
import { decoded, type Span } from './span.ts';

export interface LoggedConversation {
  sent: JsonObject[];
  /** All that followed, with each tool's result and the calls of sub-agents. */
  reply: JsonObject[];
  followUps: string[];
}

function sameArguments(first: unknown, second: unknown): boolean {
  return canonicalJson(decoded(first)) === canonicalJson(decoded(second));
}

/** The tool results that a call was sent after the model's latest turn. Ids may repeat in earlier turns. */
function newResults({ sent = [] }: Span): JsonObject[] {
  const lastResult = sent.findLastIndex(({ role }) => role === 'tool');
  return sent.slice(sent.findLastIndex(({ role }, index) => index < lastResult && role !== 'tool') + 1, lastResult + 1);
}

function takeFirst<T>(list: T[], ...tests: ((entry: T) => boolean)[]): T | undefined {
  const index = tests.map((test) => list.findIndex(test)).find((found) => found >= 0);
  return index === undefined ? undefined : list.splice(index, 1)[0];
}

function ranMessage(id: unknown, { tool, error }: Span): JsonObject[] {
  const output = tool?.result ?? (error === undefined ? undefined : { error });
  return output === undefined ? [] : [toolMessage(id, tool?.name, output, error !== undefined)];
}

/** The results of one call's tools: as a later call was shown them, or else as their own spans have them. */
function findToolResults(call: Span, later: readonly Span[], runs: Span[]): JsonObject[] {
  const reply = call.reply ?? [];
  const asked = reply
    .flatMap(({ tool_calls }) => asObjects(tool_calls))
    .filter(({ id }) => !reply.some(({ role, tool_call_id }) => role === 'tool' && tool_call_id === id));
  const shown = asked.length > 0 ? later.map(newResults) : [];
  return asked.flatMap(({ id, function: target }): JsonObject[] => {
    const { name, arguments: given } = asObject(target);
    const run = takeFirst(
      runs,
      ({ tool }) => tool?.id !== undefined && tool.id === id,
      ({ tool }) => tool?.name === name && sameArguments(tool?.arguments, given),
      ({ tool }) => tool?.name === name,
    );
    const answers = (message: JsonObject): boolean => Boolean(id) && message.tool_call_id === id;
    const fits = (message: JsonObject): boolean => !(id && message.tool_call_id) && (message.name ?? name) === name;
    const byId = takeFirst(shown.find((results) => results.some(answers)) ?? [], answers);
    const [ran] = run ? ranMessage(id, run) : [];
    const result = byId ?? ran ?? takeFirst(shown[0] ?? [], fits);
    return result ? [{ ...result, tool_call_id: id, ...(run?.error ? { is_error: true } : {}) }] : [];
  });
}

/** What a sub-agent says goes to its caller and not to the user, so only its tool calls are kept. */
function toolCallsOnly(reply: readonly JsonObject[]): JsonObject[] {
  return reply.flatMap((message) => {
    if (message.role === 'tool') return [message];
    return message.tool_calls ? [{ ...message, content: null }] : [];
  });
}

/** `main` are the calls that speak to the user, up to the one that gave the answer. */
export function readConversation(tree: SpanTree, main: readonly Span[]): LoggedConversation {
  // A first attempt that failed may have recorded no messages.
  const sent = main.find((call) => call.sent?.length)?.sent ?? [];
  const runs = [...tree.tools];
  const speakers = new Set(main);
  const followUps: string[] = [];
  let question = lastQuestion(sent);
  const turns = tree.calls.map((call, index) => {
    const asked = lastQuestion(call.sent);
    const isEarlier = ({ role, content }: JsonObject): boolean => role === 'user' && contentText(content) === question;
    const goesOn = speakers.has(call) && asked !== question && call.sent?.some(isEarlier);
    if (goesOn) followUps.push(asked);
    if (goesOn) question = asked;
    const said = speakers.has(call) ? (call.reply ?? []) : toolCallsOnly(call.reply ?? []);
    const results = findToolResults(call, tree.calls.slice(index + 1), runs);
    return {
      start: call.start,
      messages: [...(goesOn ? [{ role: 'user', content: asked }] : []), ...said, ...results],
    };
  });
  // What is left was run by the application itself, or asked for by a call whose text is not recorded.
  const unasked = runs.map((run, index) => {
    const id = run.tool?.id ?? `run_${index + 1}`;
    const given = decoded(run.tool?.arguments) ?? {};
    const call = toolCall(id, asText(run.tool?.name), typeof given === 'object' ? given : { input: given });
    return {
      start: run.start,
      messages: [{ role: 'assistant', content: null, tool_calls: [call] }, ...ranMessage(id, run)],
    };
  });
  const reply = [...turns, ...unasked]
    .sort((a, b) => Number(a.start) - Number(b.start) || 0)
    .flatMap(({ messages }) => messages);
  return { sent, reply, followUps };
}
