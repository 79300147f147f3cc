// Finds, with no call to a model, the cases whose every trial would be an error.
import type { ApiProvider, AssertionValueFunctionContext, CallApiContextParams, Prompt, TestCase } from 'promptfoo';
import { messageOf } from '../../../core/errors.ts';
import { asObject, asObjects, type JsonObject } from '../../../core/json.ts';
import { oneLine } from '../../../text/display.ts';
import type { Assertion } from '../../plugin/assertion.ts';
import { refuseMissingFields } from '../../plugin/references.ts';
import { REHEARSAL_MARK } from '../../results/marks.ts';
import type { PlacedCell } from '../protocol.ts';
import type { PlannedSuite } from './batch-run.ts';
import { isOwnProvider, isProvider, providerId } from './providers.ts';

/** The assertions are entry points, which nothing in lib/ imports by its path. */
const PACK = 'promptfoo-avalai';

function withMembers(assertions: unknown): JsonObject[] {
  return asObjects(assertions).flatMap((assertion) => [assertion, ...withMembers(assertion.assert)]);
}

/** An answer that has all which this provider could give, so that only a fault of the suite's is left. */
function standIn(provider: ApiProvider): JsonObject {
  const hasState = !isOwnProvider(provider) || providerId(provider) === 'avalai:replay' || provider.config?.inspect;
  const transcript = { version: 1, steps: [], stop: 'completed', state: hasState ? '' : undefined };
  return { output: '', metadata: { [REHEARSAL_MARK]: true, transcript, retrieved: [] } };
}

async function refuseCell(test: TestCase, column: ApiProvider, prompt: Prompt): Promise<void> {
  const provider = isProvider(test.provider) ? test.provider : column;
  const vars = test.vars ?? {};
  if (isOwnProvider(provider) && !test.providerOutput) {
    refuseMissingFields({ test, vars, prompt } as CallApiContextParams);
    (provider as { refuseRow?(row: JsonObject, vars: unknown): void }).refuseRow?.(asObject(test.metadata), vars);
  }
  const own: Partial<Record<string, Assertion>> = await import(PACK);
  for (const { value, config } of withMembers(test.assert)) {
    const [, name = ''] = /^package:promptfoo-avalai:([a-z]+)$/.exec(String(value)) ?? [];
    const context = { config, vars, test, provider: column, providerResponse: standIn(provider) };
    await own[name]?.('', context as unknown as AssertionValueFunctionContext);
  }
}

/** A line for each fault, which names the case. */
export async function findFaults(
  { suite, steps, plan }: PlannedSuite,
  cells: readonly PlacedCell[],
): Promise<string[]> {
  const faults = new Set<string>();
  // A hook, or an earlier test, may give a case what it lacks here.
  for (const { test, column } of plan.hasHooks
    ? []
    : cells.filter((cell) => plan.tests[cell.test]?.reads.length === 0)) {
    const [provider = 0, prompt = 0] = plan.columns[column]?.place ?? [];
    const { id = '', title = id } = plan.tests[test]?.case ?? {};
    await refuseCell(
      steps[test]?.test ?? {},
      suite.providers[provider] as ApiProvider,
      suite.prompts[prompt] as Prompt,
    ).catch((error) => faults.add(`${oneLine(title, 80)}: ${messageOf(error)}`));
  }
  return [...faults];
}
