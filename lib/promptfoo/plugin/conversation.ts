// What every provider that takes later turns does with a row: it reads them, and accounts for a simulated user.
import type { CallApiContextParams, ProviderResponse } from 'promptfoo';
import { InputError } from '../../core/errors.ts';
import { asObject, asString, isObject, type JsonObject, tryJson, withoutUndefined } from '../../core/json.ts';
import { parseAs } from '../../core/validate.ts';
import { FollowUpsSchema, followUpTexts, SimulatedUserSchema } from '../../dataset/turns.ts';
import { Simulator, type Speaker, scripted } from '../../gateway/agent/user.ts';
import { GatewayClient } from '../../gateway/client.ts';
import { GatewayFault } from '../../gateway/fault.ts';
import type { CallRecord } from '../../model/call-record.ts';
import { contentText, toChatMessages } from '../../model/messages.ts';
import { sum, sumKnown } from '../../stats/summary.ts';
import { detectLanguage } from '../../text/language.ts';
import { chatRoute } from '../../wire/chat.ts';
import type { ConnectionOptions } from '../../wire/options.ts';
import { readUsage } from '../../wire/usage.ts';
import { errorResponse, providerEnvironment } from './provider-config.ts';

const LANGUAGES = { persian: 'Persian', arabic: 'Arabic', english: 'English', none: undefined };

/** A rendered prompt as Chat messages. */
export function parseMessages(prompt: string, template?: string): JsonObject[] {
  // A prompt that is just one field of the row is the user's text, even if it looks like a list of messages.
  // With `| dump`, the suite says that the field is such a list.
  const isRowText = /^\s*\{\{-?\s*item\b(?![^}]*\bdump\b)[^}]*\}\}\s*$/.test(template ?? '');
  const parsed = isRowText || !prompt.trimStart().startsWith('[') ? undefined : tryJson(prompt);
  const isMessage = (entry: unknown): boolean =>
    isObject(entry) && (typeof entry.role === 'string' || /^function_call|^reasoning$/.test(String(entry.type)));
  return Array.isArray(parsed) && parsed.length > 0 && parsed.every(isMessage)
    ? toChatMessages(parsed)
    : [{ role: 'user', content: prompt }];
}

export interface RowUser {
  /** Absent when the row has no later turns. */
  speak?: Speaker;
  /** Adds what a simulated user cost. If that user failed, the trial is an error. */
  account(response: ProviderResponse): ProviderResponse;
}

function languageName(named: unknown, opening: string): string | undefined {
  const written = asString(named)?.trim();
  if (!written) return LANGUAGES[detectLanguage(opening)];
  return /^[a-z]{2}$/i.test(written) ? new Intl.DisplayNames('en', { type: 'language' }).of(written) : written;
}

function withSimulator(response: ProviderResponse, { model, exchanges, ended, fault }: Simulator): ProviderResponse {
  const simulator = withoutUndefined({
    model,
    calls: sum(exchanges.map(({ attempts }) => attempts)) + (fault?.attempts ?? 0),
    // The provider's `prices` are those of another model.
    cost: exchanges.length > 0 ? sumKnown(exchanges.map(({ body }) => readUsage(body, undefined).usd)) : 0,
    request_ids: exchanges.flatMap(({ requestId }) => requestId ?? []),
    ended,
  } satisfies CallRecord['simulator']);
  const metadata = { ...response.metadata, simulator };
  if (!fault) return { ...response, metadata };
  const told = new GatewayFault(fault.kind, `The simulated user failed, so nothing was graded. ${fault.message}`);
  return { ...errorResponse(told, metadata), cost: response.cost };
}

function readFollowUps(row: JsonObject): string[] {
  const entries = parseAs(FollowUpsSchema, row.follow_ups ?? [], 'The test\'s "follow_ups"');
  // Only `casesFrom` can hand a turn's checks to Promptfoo, and it takes them out of this list.
  if (entries.some((entry) => asObject(entry).assert !== undefined))
    throw new InputError(
      'Checks in "follow_ups" would not run in a test that the suite writes itself. Move the test to a dataset.',
    );
  return followUpTexts(entries);
}

/** A simulated user calls the same account as the provider whose `config` this is. */
export function createUser(
  context: CallApiContextParams | undefined,
  messages: readonly JsonObject[],
  config: ConnectionOptions,
  signal?: AbortSignal,
): RowUser {
  const row = asObject(context?.test?.metadata);
  const followUps = readFollowUps(row);
  if (row.simulated_user === undefined)
    return { speak: followUps.length > 0 ? scripted(followUps) : undefined, account: (response) => response };
  const part = parseAs(SimulatedUserSchema, row.simulated_user, 'The test\'s "simulated_user"');
  const item = asObject(context?.vars?.item);
  const opening = contentText(messages.findLast(({ role }) => role === 'user')?.content);
  const named = item.language ?? context?.vars?.language ?? row.language;
  const language = languageName(named, asString(item.input) ?? opening);
  const { apiBaseUrl, apiKeyEnvar, maxAttempts } = config;
  const client = new GatewayClient({ apiBaseUrl, apiKeyEnvar, maxAttempts }, providerEnvironment(config));
  const simulator = new Simulator({ ...part, opening, followUps, language }, (request) =>
    client.send(chatRoute, request, signal),
  );
  return { speak: simulator.speak, account: (response) => withSimulator(response, simulator) };
}
