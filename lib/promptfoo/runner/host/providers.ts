import type { ApiProvider, TestCase, TestSuite } from 'promptfoo';
import { asObject, type JsonObject } from '../../../core/json.ts';

export function isProvider(value: unknown): value is ApiProvider {
  return typeof asObject(value).id === 'function' && typeof asObject(value).callApi === 'function';
}

export function nameOf(provider: ApiProvider): string {
  return provider.label || provider.id();
}

/** Of a provider that is loaded, or of one as a suite writes it. */
export function idOf(provider: unknown): string {
  return isProvider(provider) ? provider.id() : String(asObject(provider).id ?? provider);
}

export function isOwnProvider(provider: unknown): boolean {
  return /^avalai:|^package:promptfoo-avalai:/.test(idOf(provider));
}

export function isApp(provider: unknown): boolean {
  return /^avalai:app(:|$)/.test(idOf(provider));
}

/** The provider that would grade this assertion, if the suite names one. */
export function graderOf(assertion: JsonObject, test: TestCase, suite: TestSuite): unknown {
  const named = assertion.provider ?? test.options?.provider;
  const grader = asObject(named)[/similar/.test(String(assertion.type)) ? 'embedding' : 'text'] ?? named;
  return suite.providers.find((provider) => grader === provider.label || grader === provider.id()) ?? grader;
}
