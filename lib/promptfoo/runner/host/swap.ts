// Adds copies of a suite's provider that differ from it only in their model.
import type { ApiProvider, ProviderOptions } from 'promptfoo';
import { InputError } from '../../../core/errors.ts';
import { asObject } from '../../../core/json.ts';
import { resolveConnection } from '../../../gateway/connection.ts';
import { UserApi } from '../../../gateway/user-api.ts';
import type { Prices } from '../../../wire/options.ts';
import { environmentOf, suiteEnvironmentOf } from '../../plugin/provider-config.ts';
import type { Swap } from '../protocol.ts';
import type { Step } from './dry-run.ts';
import type { LoadedSuite } from './evaluate.ts';
import { isOwnProvider, nameOf } from './providers.ts';

/** One model's `prices` are wrong for another, so the gateway's list stands in wherever replies may lack a cost. */
async function listPrices(provider: ApiProvider): Promise<Map<string, Prices> | undefined> {
  const { config } = provider;
  if (!config.prices && !asObject(provider).mayOmitCost) return undefined;
  try {
    return await new UserApi(resolveConnection(config, environmentOf(config))).prices();
  } catch {
    // The cost is then unknown, and the report says so.
    return undefined;
  }
}

async function copiesOf(original: ApiProvider, models: readonly string[]): Promise<ApiProvider[]> {
  const cannotSwap = new InputError(
    `The model of "${nameOf(original)}" cannot be swapped, because it is not one of this pack's providers that call a model. Write each model as a provider of the suite, and name none on the command line.`,
  );
  if (!isOwnProvider(original) || !asObject(original).takesModel) throw cannotSwap;
  const { config, transform, delay, inputs } = original;
  const listed = await listPrices(original);
  const pricesOf = (model: string): Prices | undefined => {
    const found = listed?.get(model);
    return found && { ...found, exchange_rate: config.prices?.exchange_rate };
  };
  config.prices ??= pricesOf(config.model);
  const Provider = original.constructor as new (options: ProviderOptions) => ApiProvider;
  return models.map((model) => {
    const prices = model === config.model ? config.prices : pricesOf(model);
    const copy = new Provider({ config: { ...config, model, prices }, env: suiteEnvironmentOf(config) });
    // A user's subclass may set its own model.
    if (copy.config.model !== model) throw cannotSwap;
    return Object.assign(copy, { label: model, transform, delay, inputs });
  });
}

/** Each copy runs just what its original does. Returns the model of each copy, by its place among the providers. */
export async function addSwapped(
  suite: LoadedSuite,
  steps: readonly Step[],
  { label, models }: Swap,
): Promise<Map<number, string>> {
  const swapped = new Map<number, string>();
  const own = suite.providers;
  suite.providers = [...own];
  for (const [index, original] of own.entries()) {
    if (nameOf(original) !== label && own.length > 1) continue;
    for (const copy of await copiesOf(original, models)) {
      const place = suite.providers.push(copy) - 1;
      swapped.set(place, nameOf(copy));
      for (const step of steps)
        for (const [, prompt] of step.places.filter(([provider]) => provider === index))
          step.places.push([place, prompt]);
    }
  }
  return swapped;
}
