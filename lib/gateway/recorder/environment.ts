import { mapValues } from '../../core/json.ts';
import { type Connection, rootOf } from '../connection.ts';
import type { Environment } from '../options.ts';
import type { Pass } from './recorder.ts';
import { replaceKey } from './secrecy.ts';

/** The variables that the vendors' SDKs, and the frameworks over them, read. */
const BASE_URLS = ['AVALAI_BASE_URL', 'OPENAI_BASE_URL', 'OPENAI_API_BASE'];
const ROOT_URLS = ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_URL', 'GOOGLE_GEMINI_BASE_URL'];
const KEYS = ['AVALAI_API_KEY', 'OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'];

/** A program's environment, with the recorder in the gateway's place, and a stand-in wherever the key was. */
export function behindRecorder(env: Environment, connection: Connection, { origin, key }: Pass): Environment {
  const { baseUrl, apiKey, keyName } = connection;
  const addresses = new Map([
    [rootOf(connection), origin],
    [baseUrl, `${origin}/v1`],
  ]);
  const all = (names: readonly string[], value: string): Environment =>
    Object.fromEntries(names.map((name) => [name, value]));
  const unproxied = env.NO_PROXY ?? env.no_proxy;
  return {
    ...mapValues(env, (value) => value && (addresses.get(value.replace(/\/$/, '')) ?? replaceKey(value, apiKey, key))),
    ...all(BASE_URLS, `${origin}/v1`),
    ...all(ROOT_URLS, origin),
    ...all([...KEYS, keyName], key),
    // A proxy on another machine could not reach the recorder.
    ...all(['NO_PROXY', 'no_proxy'], unproxied === '*' ? '*' : [unproxied || [], '127.0.0.1'].flat().join(',')),
  };
}
