// The ways in which Promptfoo lets one test depend on another.
import type { TestCase } from 'promptfoo';
import { asObjects } from '../../../core/json.ts';
import type { PlannedTest } from '../plan.ts';
import type { ExpandedTest } from './dry-run.ts';
import type { LoadedSuite } from './evaluate.ts';

const CONVERSATION = /\b_conversation\b/;

export function findLinks(
  suite: LoadedSuite,
  steps: readonly ExpandedTest[],
): Pick<PlannedTest, 'reads' | 'feeds' | 'compares'>[] {
  const usesHistory =
    suite.prompts.some(({ raw }) => CONVERSATION.test(raw)) ||
    steps.some(({ test: { options } }) => CONVERSATION.test(`${options?.prefix} ${options?.suffix}`));
  const sharesBrowser = suite.providers.some(({ config }) => config?.persistSession === true);
  const byConversation = Map.groupBy(steps, ({ test }) => test.metadata?.conversationId);
  // A provider may keep a session of its own for an id that the user gave. Promptfoo gives one to every scenario.
  const inConversation = ({ metadata: { conversationId: id } = {} }: TestCase): boolean =>
    usesHistory ||
    (id !== undefined && !String(id).startsWith('__scenario_') && (byConversation.get(id)?.length ?? 0) > 1);
  const firstStore = steps.findIndex(({ test }) => test.options?.storeOutputAs);

  return steps.map(({ test }, index) => {
    const shared = [
      ...(inConversation(test) ? [`conversation ${test.metadata?.conversationId}`] : []),
      ...(test.options?.runSerially ? ['serial'] : []),
      ...(sharesBrowser ? ['browser'] : []),
    ];
    return {
      // Any later test may read a stored output, through its prompt, its provider or an assertion's code.
      reads: firstStore >= 0 && index > firstStore ? [...shared, 'stored'] : shared,
      feeds: test.options?.storeOutputAs ? [...shared, 'stored'] : shared,
      compares: asObjects(test.assert).some(({ type }) => type === 'select-best' || type === 'max-score'),
    };
  });
}
