import type { TestSuite } from 'promptfoo';
import { asObject } from '../../core/json.ts';
import { tagsOf } from '../results/identity.ts';
import { TAG_VARIABLE } from './cli.ts';

/** A Promptfoo extension that keeps the tests with one tag. Promptfoo's own filter would take any tag that contains it. */
export function beforeAll({ suite }: { suite: TestSuite }): { suite: TestSuite } {
  const tests = (suite.tests ?? [])
    .filter((test) => tagsOf(asObject(test)).includes(process.env[TAG_VARIABLE] ?? ''))
    .map((test) => ({ ...test, metadata: { ...test.metadata, avalai_selected: true } }));
  // Given no tests, Promptfoo would run its default one. A test that no provider may run stands in for none.
  return { suite: { ...suite, tests: tests.length > 0 ? tests : [{ providers: [] }] } };
}
