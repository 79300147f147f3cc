// Finds the option that a gateway refuses a request for. Its own error often names none.
import type { Finished } from '../gateway/agent/loop.ts';
import type { Settings } from '../wire/route.ts';

/** The options that change a request. One that only matters beside another comes before that other. */
const SENT_OPTIONS = [
  ...['temperature', 'tool_choice', 'state', 'tools', 'response_format', 'stream'],
  ...['service_tier', 'reasoning_effort', 'max_output_tokens', 'instructions'],
];
/** Vendors refuse these in a request that has no tools. */
const WITH_TOOLS = ['tool_choice', 'parallel_tool_calls'];

/** The settings without these options, whether the config or its `passthrough` gave them. */
export function without(settings: Settings, names: readonly string[]): Settings {
  const dropped = names.includes('tools') ? [...names, ...WITH_TOOLS] : names;
  const kept = <T extends object>(options: T): T =>
    Object.fromEntries(Object.entries(options).filter(([name]) => !dropped.includes(name))) as T;
  return { ...kept(settings), passthrough: kept(settings.passthrough ?? {}) };
}

export interface Narrowed {
  /** The one option at fault. It is absent when no single one is. */
  option?: string;
  /** The settings that were accepted, and their run. */
  settings: Settings;
  run: Finished;
}

/** Leaves out each option in turn, and then all of them, until a request is accepted. */
export async function findRefusedOption(
  refused: Settings,
  ask: (settings: Settings) => Promise<Finished>,
): Promise<Narrowed | undefined> {
  const given = Object.entries(refused).flatMap(([name, value]) => ((value ?? false) === false ? [] : name));
  const options = [
    ...new Set([...Object.keys(refused.passthrough ?? {}), ...SENT_OPTIONS.filter((name) => given.includes(name))]),
  ];
  for (const names of [...options.map((name) => [name]), ...(options.length > 1 ? [options] : [])]) {
    const settings = without(refused, names);
    const run = await ask(settings);
    if (!run.fault) return { option: names.length === 1 ? names[0] : undefined, settings, run };
    if (run.fault.kind !== 'request') break;
  }
  return undefined;
}
