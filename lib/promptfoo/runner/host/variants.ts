// Adds to a suite, for each rewrite, a provider that differs from one of the suite's in that rewrite alone.
import type { ApiProvider, ProviderOptions } from 'promptfoo';
import { InputError } from '../../../core/errors.ts';
import { asObject } from '../../../core/json.ts';
import { resolveConnection } from '../../../gateway/connection.ts';
import { UserApi } from '../../../gateway/user-api.ts';
import type { ModelRewrite } from '../../../model/rewrite.ts';
import type { Prices } from '../../../wire/options.ts';
import { providerEnvironment, suiteEnvironment } from '../../plugin/provider-config.ts';
import type { Variants } from '../protocol.ts';
import type { ExpandedTest } from './dry-run.ts';
import type { LoadedSuite } from './evaluate.ts';
import { isOwnProvider, providerName } from './providers.ts';

/** One model's `prices` are wrong for another, so the gateway's list stands in wherever replies may lack a cost. */
async function listPrices(provider: ApiProvider): Promise<Map<string, Prices> | undefined> {
  const { config } = provider;
  if (!config.prices && !asObject(provider).mayOmitCost) return undefined;
  try {
    return await new UserApi(resolveConnection(config, providerEnvironment(config))).prices();
  } catch {
    // The cost is then unknown, and the report says so.
    return undefined;
  }
}

/** Each variant is an instance of its own, so that no side gets an answer that another's program has cached. */
async function createVariants(original: ApiProvider, rewrites: readonly ModelRewrite[]): Promise<ApiProvider[]> {
  if (!isOwnProvider(original) || !('rewrite' in original))
    throw new InputError(
      `The model of "${providerName(original)}" cannot be swapped, because it is not one of this pack's providers that call a model. Write each model as a provider of the suite, and name none on the command line.`,
    );
  const { config, transform, delay, inputs } = original as ApiProvider;
  const listed = await listPrices(original);
  const pricesFor = (model: string): Prices | undefined => {
    const found = listed?.get(model);
    return found && { ...found, exchange_rate: config.prices?.exchange_rate };
  };
  config.prices ??= pricesFor(config.model);
  const Provider = original.constructor as new (options: ProviderOptions) => ApiProvider;
  return rewrites.map((rewrite) => {
    const prices = rewrite.model === config.model ? config.prices : pricesFor(rewrite.model);
    const variant = new Provider({ config: { ...config, prices }, env: suiteEnvironment(config) });
    return Object.assign(variant, { label: rewrite.model, transform, delay, inputs, rewrite });
  });
}

/** Each variant runs just what its original does. Returns the rewrite of each, by its place among the providers. */
export async function addVariants(
  suite: LoadedSuite,
  steps: readonly ExpandedTest[],
  { label, rewrites }: Variants,
): Promise<Map<number, ModelRewrite>> {
  const added = new Map<number, ModelRewrite>();
  const own = suite.providers;
  suite.providers = [...own];
  for (const [index, original] of own.entries()) {
    if (providerName(original) !== label && own.length > 1) continue;
    for (const [at, variant] of (await createVariants(original, rewrites)).entries()) {
      const place = suite.providers.push(variant) - 1;
      added.set(place, rewrites[at] as ModelRewrite);
      for (const step of steps)
        for (const [, prompt] of step.places.filter(([provider]) => provider === index))
          step.places.push([place, prompt]);
    }
  }
  return added;
}
