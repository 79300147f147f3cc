import type { ApiProvider, TestCase, TestSuite } from 'promptfoo';
import { InputError } from '../../../core/errors.ts';
import { asObject, type JsonObject } from '../../../core/json.ts';
import { SHARED_VERSION } from '../../../gateway/meter.ts';

export function isProvider(value: unknown): value is ApiProvider {
  return typeof asObject(value).id === 'function' && typeof asObject(value).callApi === 'function';
}

export function providerName(provider: ApiProvider): string {
  return provider.label || provider.id();
}

/** Of a provider that is loaded, or of one as a suite writes it. */
export function providerId(provider: unknown): string {
  return isProvider(provider) ? provider.id() : String(asObject(provider).id ?? provider);
}

export function isOwnProvider(provider: unknown): boolean {
  return /^avalai:|^package:promptfoo-avalai:/.test(providerId(provider));
}

export function isApp(provider: unknown): boolean {
  return /^avalai:app(:|$)/.test(providerId(provider));
}

/** The provider that would grade this assertion, if the suite names one. */
export function findGrader(assertion: JsonObject, test: TestCase, suite: TestSuite): unknown {
  const named = assertion.provider ?? test.options?.provider;
  const grader = asObject(named)[/similar/.test(String(assertion.type)) ? 'embedding' : 'text'] ?? named;
  return suite.providers.find((provider) => grader === provider.label || grader === provider.id()) ?? grader;
}

/** A suite in another checkout may load its own copy of this pack. */
export function refuseOtherRelease(provider: ApiProvider): void {
  const { metered } = asObject(provider);
  if (isOwnProvider(provider) && metered !== undefined && metered !== SHARED_VERSION)
    throw new InputError(
      `"${providerName(provider)}" comes from another release of promptfoo-avalai than this command. Install one release in both checkouts, or use --against.`,
    );
}
