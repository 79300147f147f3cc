import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { inlineOrFile } from '../../core/document.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { suitePath } from '../../core/files.ts';
import { asObject, asText, isObject, type JsonObject, mapLeaves, rawJSON } from '../../core/json.ts';
import { compileSchema, type SchemaOwner } from '../../core/user-schema.ts';
import { OBJECT, parseAs } from '../../core/validate.ts';
import type { ToolResults } from '../../dataset/row.ts';
import { reportsError } from '../../model/messages.ts';
import type { CallStep } from '../../model/transcript.ts';
import { STAND_IN } from '../../text/personal/kinds.ts';
import { argumentsMatch } from '../../trajectory/arguments.ts';
import { flattened } from '../../wire/route.ts';
import type { ServedTools } from './mcp-servers.ts';

const TOOLS = { type: 'array', items: OBJECT } as const;

const argumentSchema = (tool: JsonObject): JsonObject => asObject(tool.parameters ?? tool.input_schema);

export async function loadTools(option: unknown, base: string | undefined): Promise<JsonObject[] | undefined> {
  if (option === undefined) return undefined;
  const tools = parseAs(TOOLS, await inlineOrFile(option, base), `tools (${asText(option).slice(0, 80)})`);
  for (const tool of tools.map(flattened)) compileSchema(argumentSchema(tool), `The tool "${tool.name}"`);
  return tools.length > 0 ? tools : undefined;
}

/** The module's named exports, or the members of its default export. */
export async function loadHandlers(path: string | undefined, base: string | undefined): Promise<JsonObject> {
  if (path === undefined) return {};
  try {
    const module = asObject(await import(pathToFileURL(suitePath(base, path)).href));
    return { ...asObject(module.default), ...module };
  } catch (error) {
    throw new InputError(`toolHandlers: ${path} cannot be loaded: ${messageOf(error)}`);
  }
}

function withLongNumbers(call: CallStep, write: (digits: string) => unknown): unknown {
  return mapLeaves(call.arguments, (leaf) =>
    call.long_numbers?.includes(leaf as string) ? write(leaf as string) : leaf,
  );
}

/** What is wrong with a call under the declared tools. */
export function invalidity(call: CallStep, tools: readonly JsonObject[], owner?: SchemaOwner): string | undefined {
  const tool = tools.map(flattened).find(({ name }) => name === call.name);
  if (!tool) return `there is no tool named "${call.name}"`;
  // In a mined row, a stand-in such as <PHONE_1> takes the place of a value that did fit.
  const faults = compileSchema(
    argumentSchema(tool),
    call.name,
    owner,
  )(withLongNumbers(call, Number)).filter((fault) => !STAND_IN.test(fault));
  return call.invalid ?? (faults.join('; ') || undefined);
}

/** What a tool gave. Its pictures are `data:` URLs. */
export interface ToolAnswer {
  value: unknown;
  pictures?: string[];
}

export interface ToolSources {
  tools?: readonly JsonObject[];
  script?: ToolResults;
  handlers: JsonObject;
  servers?: ServedTools['servers'];
  /** What a handler gets beside the arguments. */
  context: { signal?: AbortSignal; session?: string; fixture?: string };
  /** Takes the API key out of a text. */
  hide(text: string): string;
}

export type RunTool = (call: CallStep) => Promise<CallStep & Pick<ToolAnswer, 'pictures'>>;

/** Answers one run's calls: from the row's script first, then from real tools. A fault goes back to the model. */
export function createToolbox({ tools, script = {}, handlers, servers, context, hide }: ToolSources): RunTool {
  const used = new Set<object>();
  const { signal } = context;

  async function answer(call: CallStep): Promise<ToolAnswer> {
    const { name, arguments: args } = call;
    const matching = (Object.hasOwn(script, name) ? (script[name] ?? []) : []).filter(
      ({ when }) => when === undefined || argumentsMatch(when, args, { mode: 'subset', normalize: true }),
    );
    const entry = matching.find((candidate) => !used.has(candidate)) ?? matching.at(-1);
    if (entry) {
      used.add(entry);
      if (entry.delay_ms) await sleep(entry.delay_ms, undefined, { signal });
      return { value: entry.error === undefined ? entry.result : { error: entry.error || 'the tool failed' } };
    }
    const server = servers?.get(name);
    if (server) return server.call(name, withLongNumbers(call, rawJSON), signal);
    const handler = Object.hasOwn(handlers, name) ? handlers[name] : undefined;
    if (typeof handler !== 'function') throw new Error(`${name} has no result for these arguments`);
    return { value: await handler(isObject(args) ? structuredClone(args) : args, { ...context }) };
  }

  return async (call) => {
    const invalid = tools ? invalidity(call, tools, servers?.has(call.name) ? 'program' : 'suite') : call.invalid;
    const { value, pictures = [] }: ToolAnswer = invalid
      ? { value: { error: invalid } }
      : await answer(call)
          .then((given) => ({ ...given, value: asText(given.value) }))
          .catch((error) => ({ value: { error: messageOf(error) || 'the tool failed' } }));
    const result = hide(asText(value));
    return {
      ...call,
      result,
      ...(reportsError(result) && { failed: true }),
      ...(invalid && { invalid }),
      ...(pictures.length > 0 && { pictures }),
    };
  };
}
