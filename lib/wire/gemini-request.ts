import { asObject, asObjects, asText, type JsonObject, withoutUndefined } from '../core/json.ts';
import { contentText, reportsError } from '../model/messages.ts';
import {
  callsIn,
  cannotHonour,
  isInstruction,
  readAttachment,
  readFormat,
  readFunction,
  readParts,
  readToolChoice,
  refuseOpenAiOptions,
  Turns,
  withPassthrough,
} from './native.ts';
import { type Conversation, flattened, type Settings, toolChoice } from './route.ts';

const ROUTE = 'Gemini';
/** Gemini 3 wants its signature on every earlier call, and takes this one for a call that it did not make. */
const STAND_IN_SIGNATURE = 'skip_thought_signature_validator';
const LEVELS = ['minimal', 'low', 'medium', 'high'];
/** Gemini 2 takes a number of tokens. These are the ones that Google gives each effort on its own Chat route. */
const BUDGETS = new Map(Object.entries({ none: 0, minimal: 1024, low: 1024, medium: 8192, high: 24_576 }));
const MODES = { auto: 'AUTO', none: 'NONE', required: 'ANY' };

export function firstCandidate(body: JsonObject): JsonObject {
  return asObjects(body.candidates)[0] ?? {};
}

export function partsIn(body: JsonObject): JsonObject[] {
  return asObjects(asObject(firstCandidate(body).content).parts);
}

function toThinkingConfig({ model, reasoning_effort: effort }: Settings): JsonObject | undefined {
  if (effort === undefined) return undefined;
  const takesBudget = /gemini-2\b/.test(model);
  const known = takesBudget ? [...BUDGETS.keys()] : LEVELS;
  if (!known.includes(effort))
    throw cannotHonour(ROUTE, `"reasoning_effort: ${effort}" to ${model}`, `Give one of ${known.join(', ')}.`);
  const amount = takesBudget ? { thinkingBudget: BUDGETS.get(effort) } : { thinkingLevel: effort.toUpperCase() };
  return { ...amount, includeThoughts: effort !== 'none' };
}

function toolParameters(settings: Settings, afterResult: boolean): JsonObject {
  const tools = settings.tools ?? [];
  const functions = tools.flatMap((tool) => readFunction(ROUTE, tool) ?? []);
  // Google's own tools, such as { googleSearch: {} }, have no type.
  const own = tools.filter((tool) => !readFunction(ROUTE, tool));
  const foreign = own.find(({ type }) => type !== undefined);
  if (foreign) throw cannotHonour(ROUTE, `a tool of type "${foreign.type}"`, 'Remove it, or use Responses.');
  const functionDeclarations = functions.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  const choice = readToolChoice(ROUTE, toolChoice(settings, flattened, afterResult));
  const validated = (choice ?? 'auto') === 'auto' && functions.some(({ strict }) => strict);
  const functionCallingConfig =
    typeof choice === 'object'
      ? { mode: MODES.required, allowedFunctionNames: [choice.name] }
      : { mode: validated ? 'VALIDATED' : choice && MODES[choice] };
  return {
    tools: settings.tools && [...(functions.length > 0 ? [{ functionDeclarations }] : []), ...own],
    toolConfig: functionCallingConfig.mode && { functionCallingConfig },
  };
}

/** All of a request but its turns. `model` and `stream` go into the address. */
export function geminiParameters(settings: Settings, afterResult = false): JsonObject {
  refuseOpenAiOptions(ROUTE, settings);
  const { type, schema } = readFormat(settings);
  if (type !== 'text' && type !== 'json_object' && !schema)
    throw cannotHonour(ROUTE, `a "response_format" of type ${type}`, 'Give a json_schema, or remove it.');
  return {
    model: settings.model,
    stream: settings.stream || undefined,
    generationConfig: withoutUndefined({
      temperature: settings.temperature ?? undefined,
      maxOutputTokens: settings.max_output_tokens,
      responseMimeType: type === 'text' ? undefined : 'application/json',
      responseJsonSchema: schema,
      thinkingConfig: toThinkingConfig(settings),
    }),
    ...toolParameters(settings, afterResult),
  };
}

function toPart(part: JsonObject): JsonObject {
  if (part.type === 'text') return { text: part.text };
  if (part.type === undefined) return part;
  const found = readAttachment(ROUTE, part);
  if (!found) throw cannotHonour(ROUTE, `a "${part.type}" part of the prompt`, 'It takes text and inline files.');
  if ('url' in found) throw cannotHonour(ROUTE, 'an image by its address', 'Give it as a file, or as a data: URL.');
  return { inlineData: { mimeType: found.mediaType, data: found.data } };
}

function resultPart(id: unknown, name: unknown, result: string): JsonObject {
  return { functionResponse: { id, name, response: { [reportsError(result) ? 'error' : 'output']: result } } };
}

function toTurns(prompt: readonly JsonObject[]): Turns {
  const turns = new Turns();
  let unanswered: { id: string; name: unknown }[] = [];
  for (const message of prompt) {
    if (message.role === 'tool') {
      const place = unanswered.findIndex(({ id }) => id === asText(message.tool_call_id));
      const [call] = unanswered.splice(Math.max(0, place), 1);
      turns.add('user', [resultPart(undefined, message.name ?? call?.name, contentText(message.content))]);
      continue;
    }
    const calls = callsIn(ROUTE, message);
    unanswered = [...calls];
    turns.add(message.role === 'assistant' ? 'model' : 'user', [
      ...readParts(message.content).map(toPart),
      ...calls.map(({ name, input: args }, index) => ({
        functionCall: { name, args },
        thoughtSignature: index === 0 ? STAND_IN_SIGNATURE : undefined,
      })),
    ]);
  }
  return turns;
}

export function open(prompt: readonly JsonObject[], settings: Settings): Conversation {
  const text = prompt
    .filter(isInstruction)
    .map(({ content }) => contentText(content))
    .join('\n\n');
  const turns = toTurns(prompt.filter((message) => !isInstruction(message)));
  return {
    request: () =>
      withPassthrough(
        {
          ...geminiParameters(settings, 'functionResponse' in turns.lastPiece),
          systemInstruction: text ? { parts: [{ text }] } : undefined,
          contents: turns.as('parts'),
        },
        settings,
        ['generationConfig', 'toolConfig'],
      ),
    addReply: (body) => turns.add('model', partsIn(body)),
    addResult: ({ id, name }, result, pictures) =>
      turns.add('user', [resultPart(id, name, result), ...pictures.map(toPart)]),
    addUser: (said) => turns.add('user', readParts(said).map(toPart)),
  };
}
