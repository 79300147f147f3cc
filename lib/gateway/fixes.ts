import { asString } from '../core/json.ts';

/** The option that sets each request parameter that a model may refuse. */
const OPTION_OF_PARAMETER = new Map([
  ['max_completion_tokens', 'max_output_tokens'],
  ['max_output_tokens', 'max_output_tokens'],
  ['reasoning.effort', 'reasoning_effort'],
  ['reasoning_effort', 'reasoning_effort'],
  ['response_format', 'response_format'],
  ['service_tier', 'service_tier'],
  ['tool_choice', 'tool_choice'],
]);

/** What to do about a refused request. A proxy drops the error's `param`, so its words are read too. */
export function fixFor(model: string, param: unknown, words: string): string {
  if (/tools with reasoning_effort/i.test(words))
    return `${model} cannot use tools while it reasons on Chat. Use the Responses provider, or set "reasoning_effort: none".`;
  if (param === 'temperature' || /temperature/i.test(words))
    return `${model} rejects the temperature that is set. Remove "temperature" from the provider's config or the rubric.`;
  if (/adaptive thinking|effort (level|parameter)|thinking.?level/i.test(words))
    return `${model} does not take this "reasoning_effort". Change it, or remove it and set its thinking in "passthrough".`;
  const option = OPTION_OF_PARAMETER.get(asString(param) ?? '');
  return `The gateway refused the request to ${model}.${option ? ` Change or remove "${option}".` : ''}`;
}
