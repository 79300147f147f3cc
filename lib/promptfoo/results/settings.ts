import { canonicalJson } from '../../core/hash.ts';
import { asObject, asObjects, asString, isObject, type JsonObject, toList } from '../../core/json.ts';
import { withoutSecretFields, withoutSecrets } from '../../core/secrets.ts';
import type { Setup } from '../../model/change.ts';
import type { Column } from '../../model/trial.ts';
import type { Envelope } from './rows.ts';

/** Each option of a provider that can change an answer, as text that is safe to store and show. */
export function describeSettings({
  config,
  label: _label,
  delay: _delay,
  prompts: _prompts,
  ...rest
}: JsonObject): Record<string, string> {
  const { basePath: _folder, labels: _labels, maxRetries: _retries, ...options } = asObject(config);
  const entries = Object.entries(asObject(withoutSecretFields({ ...options, ...rest }))).filter(
    ([, value]) => value !== undefined,
  );
  return Object.fromEntries(
    entries.map(([name, value]) => [name, withoutSecrets(asString(value) ?? canonicalJson(value))]),
  );
}

/** A provider may be written as its id, as `{id, config}` or as `{[id]: {config}}`. */
export function providerEntry(entry: unknown): JsonObject {
  if (!isObject(entry)) return { id: String(entry) };
  const [[id, options] = []] = Object.entries(entry);
  return 'id' in entry ? entry : { id, ...asObject(options) };
}

/** What a JSON results file says that these columns were made of. JSONL says nothing. */
export function readSetup({ providers, prompts }: Envelope, columns: Iterable<Column>): Setup {
  const entries = toList(providers).map(providerEntry);
  return {
    columns: [...columns].flatMap((column) => {
      const [entry, twin] = entries.filter(({ id, label }) => (label ?? id) === column.provider);
      const prompt = asObjects(prompts).find(({ label }) => label === column.prompt);
      if (!entry || twin || !prompt) return [];
      return {
        ...column,
        settings: describeSettings({ ...entry, promptConfig: prompt.config }),
        template: String(prompt.raw),
      };
    }),
  };
}
