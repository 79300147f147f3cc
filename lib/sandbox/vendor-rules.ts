// Requests that the real models are documented or reported to refuse. A suite should meet these before it is paid for.
import { asObject, asObjects, asString, type JsonObject } from '../core/json.ts';
import type { Model } from './catalogue.ts';
import { Refused } from './faults.ts';

interface Asked {
  request: JsonObject;
  model: Model;
  onChat: boolean;
}

type Rule = (asked: Asked) => Refused | false | undefined;

const invalid = (param: string, message: string): Refused => new Refused(400, 'invalid_request', message, param);

function readEffort(request: JsonObject): string | undefined {
  return asString(request.reasoning_effort ?? asObject(request.reasoning).effort);
}

const flex: Rule = ({ request, model }) =>
  request.service_tier === 'flex' && !model.flex && invalid('service_tier', 'This model has no flex tier.');

const sampling: Rule = ({ request, model: { gpt, fixedSampling } }) => {
  const reasons = gpt !== undefined && (readEffort(request) ?? gpt.defaultEffort) !== 'none';
  // While a GPT model reasons, it takes only the default value, which is 1.
  const param = ['temperature', 'top_p'].find(
    (name) => typeof request[name] === 'number' && (fixedSampling || (reasons && request[name] !== 1)),
  );
  return param !== undefined && invalid(param, `This model does not take ${param}=${request[param]}.`);
};

const toolsWhileReasoning: Rule = ({ request, model: { gpt }, onChat }) => {
  if (!gpt || !onChat || asObjects(request.tools).length === 0) return false;
  const effort = readEffort(request) ?? (gpt.toolsNeedEffortNone ? gpt.defaultEffort : 'none');
  return (
    effort !== 'none' &&
    invalid(
      'reasoning_effort',
      `Function tools with reasoning_effort are not supported for ${request.model} in /v1/chat/completions. Use /v1/responses.`,
    )
  );
};

const forcedCall: Rule = ({ request: { tool_choice }, model }) =>
  model.noForcedCalls &&
  (tool_choice ?? 'auto') !== 'auto' &&
  tool_choice !== 'none' &&
  invalid('tool_choice', 'This model cannot be forced to call a tool.');

const emptyCalls: Rule = ({ request: { messages } }) =>
  asObjects(messages).some(({ tool_calls }) => Array.isArray(tool_calls) && tool_calls.length === 0) &&
  invalid('messages', '"tool_calls" must not be an empty list.');

const emptyArguments: Rule = ({ request: { messages, input }, onChat }) => {
  const chatCalls = asObjects(messages).flatMap(({ tool_calls }) => asObjects(tool_calls));
  const calls = [...chatCalls.map((call) => asObject(call.function)), ...asObjects(input)];
  return (
    calls.some((call) => call.arguments === '') &&
    invalid(onChat ? 'messages' : 'input', 'The "arguments" of a call must be JSON.')
  );
};

const unstoredReasoning: Rule = ({ request: { input, store }, model }) =>
  model.gpt &&
  store === false &&
  asObjects(input).some((item) => item.type === 'reasoning' && !item.encrypted_content) &&
  invalid('input', 'A reasoning item was not stored. Ask for include: ["reasoning.encrypted_content"].');

const RULES = [flex, sampling, toolsWhileReasoning, forcedCall, emptyCalls, emptyArguments, unstoredReasoning];

export function refuseAsVendor(asked: Asked): void {
  for (const rule of RULES) {
    const refusal = rule(asked);
    if (refusal) throw refusal;
  }
}
