import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { inlineOrFile } from '../../core/document.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { suitePath } from '../../core/files.ts';
import { asObject, asText, isObject, type JsonObject, mapLeaves } from '../../core/json.ts';
import { compileSchema, type SchemaOwner } from '../../core/user-schema.ts';
import { OBJECT, parseAs } from '../../core/validate.ts';
import type { ToolResults } from '../../dataset/row.ts';
import { reportsError } from '../../model/messages.ts';
import type { CallStep } from '../../model/transcript.ts';
import { STAND_IN } from '../../text/personal/kinds.ts';
import { argumentsMatch } from '../../trajectory/arguments.ts';
import { flattened } from '../../wire/route.ts';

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

/** What is wrong with a call under the declared tools. */
export function invalidity(call: CallStep, tools: readonly JsonObject[], owner?: SchemaOwner): string | undefined {
  const tool = tools.map(flattened).find(({ name }) => name === call.name);
  if (!tool) return `there is no tool named "${call.name}"`;
  const written = mapLeaves(call.arguments, (leaf) =>
    call.long_numbers?.includes(leaf as string) ? Number(leaf) : leaf,
  );
  // In a mined row, a stand-in such as <PHONE_1> takes the place of a value that did fit.
  const faults = compileSchema(
    argumentSchema(tool),
    call.name,
    owner,
  )(written).filter((fault) => !STAND_IN.test(fault));
  return call.invalid ?? (faults.join('; ') || undefined);
}

export interface ToolSources {
  tools?: readonly JsonObject[];
  script?: ToolResults;
  handlers: JsonObject;
  signal?: AbortSignal;
}

/** Answers one run's calls: from the row's script first, then from real functions. A fault goes back to the model. */
export function createToolbox({
  tools,
  script = {},
  handlers,
  signal,
}: ToolSources): (call: CallStep) => Promise<CallStep> {
  const used = new Set<object>();

  async function answer({ name, arguments: args }: CallStep): Promise<unknown> {
    const matching = (Object.hasOwn(script, name) ? (script[name] ?? []) : []).filter(
      ({ when }) => when === undefined || argumentsMatch(when, args, { mode: 'subset', normalize: true }),
    );
    const entry = matching.find((candidate) => !used.has(candidate)) ?? matching.at(-1);
    if (entry) {
      used.add(entry);
      if (entry.delay_ms) await sleep(entry.delay_ms, undefined, { signal });
      return entry.error === undefined ? entry.result : { error: entry.error || 'the tool failed' };
    }
    const handler = Object.hasOwn(handlers, name) ? handlers[name] : undefined;
    if (typeof handler !== 'function') throw new Error(`${name} has no result for these arguments`);
    return handler(isObject(args) ? structuredClone(args) : args, { signal });
  }

  return async (call) => {
    const invalid = tools ? invalidity(call, tools) : call.invalid;
    const value = invalid
      ? { error: invalid }
      : await answer(call)
          .then(asText)
          .catch((error) => ({ error: messageOf(error) || 'the tool failed' }));
    const result = asText(value);
    return { ...call, result, ...(reportsError(result) ? { failed: true } : {}), ...(invalid ? { invalid } : {}) };
  };
}
