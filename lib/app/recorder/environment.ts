import { mapValues } from '../../core/json.ts';
import { type Connection, gatewayRoot } from '../../gateway/connection.ts';
import { replaceKey } from '../../gateway/secrecy.ts';
import type { Environment } from '../../wire/options.ts';
import type { RecorderAccess } from './recorder.ts';

/** The variables that the vendors' SDKs, and the frameworks over them, read. */
const BASE_URLS = ['AVALAI_BASE_URL', 'OPENAI_BASE_URL', 'OPENAI_API_BASE'];
const ROOT_URLS = ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_URL', 'ANTHROPIC_API_BASE', 'GOOGLE_GEMINI_BASE_URL'];
const KEYS = [
  ...['AVALAI_API_KEY', 'OPENAI_API_KEY', 'ANTHROPIC_API_KEY'],
  ...['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
];
/** What follows the gateway's root in an address of its models. Another port, host or page is some other service. */
const OF_MODELS = /^(\/v1(beta|alpha)?\b|\/?($|[\s"',;]))/;

/** A value that gets the stand-in key must get the recorder's address too, or the gateway would refuse that key. */
function replaceRoot(value: string, root: string, replacement: string): string {
  return value.replaceAll(root, (_, at) => (OF_MODELS.test(value.slice(at + root.length)) ? replacement : root));
}

/** A proxy on another machine could not reach the recorder. */
function withLoopback(unproxied: string | undefined): string {
  return unproxied === '*' ? '*' : [unproxied || [], '127.0.0.1'].flat().join(',');
}

/** A program's environment, with the recorder in the gateway's place, and a stand-in wherever the key was. */
export function behindRecorder(env: Environment, connection: Connection, { origin, key }: RecorderAccess): Environment {
  const { baseUrl, apiKey, keyName } = connection;
  const root = gatewayRoot(connection);
  const ownRoot = root === baseUrl ? `${origin}/v1` : origin;
  const all = (names: readonly string[], value: string): Environment =>
    Object.fromEntries(names.map((name) => [name, value]));
  return {
    ...mapValues(env, (value) => value && replaceKey(replaceRoot(value, root, ownRoot), apiKey, key)),
    ...all(BASE_URLS, `${origin}/v1`),
    ...all(ROOT_URLS, origin),
    GEMINI_API_BASE: `${origin}/v1beta`,
    ...all([...KEYS, keyName], key),
    // Clients differ in which of the two they read.
    NO_PROXY: withLoopback(env.NO_PROXY || env.no_proxy),
    no_proxy: withLoopback(env.no_proxy || env.NO_PROXY),
  };
}
