// The options of the `App` provider.
import type { ProviderOptions } from 'promptfoo';
import type { Static } from 'typebox';
import { InputError } from '../../core/errors.ts';
import { suitePath } from '../../core/files.ts';
import { leaves } from '../../core/json.ts';
import { NAME, OBJECT, STRING } from '../../core/validate.ts';
import { replaceKey } from '../../gateway/secrecy.ts';
import { CONNECTION_OPTIONS, LABELS, STATE_OPTIONS, VARIABLES, WORDS } from '../../wire/options.ts';
import { type Config, providerConfig, providerEnvironment, rememberEnvironment } from './provider-config.ts';

export const AppOptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    command: {
      ...WORDS,
      description: 'A list of words, run with no shell for each turn. The answer is its standard output.',
    },
    input: {
      enum: ['text', 'json'],
      default: 'text',
      description: 'Its standard input: the prompt or later turn, or `{messages, vars}`.',
    },
    serve: { ...WORDS, description: 'In place of `command`: a service, started once with a free `PORT`.' },
    http: {
      type: 'object',
      additionalProperties: false,
      properties: {
        url: NAME,
        method: NAME,
        headers: OBJECT,
        body: {},
        queryParams: OBJECT,
        multipart: OBJECT,
        auth: OBJECT,
        transformRequest: {},
        transformResponse: {},
        sessionParser: {},
        validateStatus: {},
      },
      description: "How to ask the service: the config of Promptfoo's HTTP provider, with a path as `url`.",
    },
    cwd: { ...NAME, description: 'Relative to the suite. By default the folder that you are in, on that side.' },
    env: { ...VARIABLES, description: 'More variables.' },
    model: { ...STRING, description: 'Replaces the model in each request but an embedding.' },
    labels: LABELS,
    ...CONNECTION_OPTIONS,
    ...STATE_OPTIONS,
  },
} as const;

export type AppConfig = Config<Static<typeof AppOptionsSchema>>;

/** The service gets its port when it starts, so whatever stands in the port's place is dropped. */
const LOOPBACK_ORIGIN = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:[^/]*)?(?=\/|$)/;

export function servicePath({ http }: AppConfig): string {
  return http?.url?.replace(LOOPBACK_ORIGIN, '') || '/';
}

export function commandWords({ command, serve }: AppConfig): string[] {
  return (command ?? serve ?? []).map(String);
}

export function programFolder({ cwd, basePath }: AppConfig): string {
  return cwd === undefined ? process.cwd() : suitePath(basePath, cwd);
}

function faultIn(config: AppConfig): string | undefined {
  const { command, serve, http, input, apiKeyEnvar = 'AVALAI_API_KEY' } = config;
  if (command && (serve || http)) return 'Give either "command", or "serve" with "http", and not both.';
  if (!command && !(serve && http))
    return 'Give "command", such as [python3, app.py]. For a service, give both "serve" and "http".';
  if (serve && input) return '"input" is for "command". For a service, write the request in "http".';
  const perTrial = serve && Object.keys(STATE_OPTIONS).find((name) => name in config);
  if (perTrial)
    return `"${perTrial}" is for "command". A service has one state for all trials, so they would spoil each other. Run your code from a small script that takes one turn.`;
  if (!servicePath(config).startsWith('/'))
    return '"http.url" must be a path, such as /chat. The pack starts the service itself, on a free PORT.';
  const key = providerEnvironment(config)[apiKeyEnvar]?.trim();
  if (key && leaves([command, serve, config.env]).some((leaf) => replaceKey(String(leaf), key) !== String(leaf)))
    return 'It holds the API key, and Promptfoo stores the config. Remove it: the program gets a stand-in key.';
  return undefined;
}

export function appConfig(options: ProviderOptions): AppConfig {
  for (const name of ['command', 'serve'])
    if (typeof options.config?.[name] === 'string')
      throw new InputError(
        `The config of the App provider: write "${name}" as a list of words, such as [python3, app.py]. No shell reads it.`,
      );
  const config = providerConfig('App', AppOptionsSchema, options);
  rememberEnvironment(config, options);
  const fault = faultIn(config);
  if (fault) throw new InputError(`The config of the App provider: ${fault}`);
  return config;
}
