import type { Coverage, RuleStatus } from '../../../model/coverage.ts';
import type { Spend } from '../../../model/spend.ts';
import { plural } from '../../../text/display.ts';
import { describeSpend, name } from './format.ts';

const statuses: Record<RuleStatus, string> = {
  guarded: 'guarded',
  together: 'guarded together',
  unguarded: 'unguarded',
  undecided: 'undecided',
};

export const coverage = {
  statuses,
  headline: (guarded: number, all: number, undecided: number): string =>
    `COVERAGE: the suite guards ${guarded} of ${plural(all, 'rule')}${undecided > 0 ? `, and ${undecided} ${undecided === 1 ? 'is' : 'are'} undecided` : ''}`,
  prompt: (number: number, all: number): string => (all > 1 ? `Prompt ${number} of ${all}` : 'The prompt'),
  legend:
    'Beside a guarded rule are cases that fail without it. Headings are no rules, and {…} stands for text that differs from case to case.',
  noChecks: 'No case has a check that can fail, so nothing is guarded.',
  unguarded:
    'An unguarded rule can be deleted, and a check still passes. That does not make it useless: the model may do it anyway, or no case asks for it.',
  together: 'A rule that is guarded together has another that says the same. A case fails only when both are deleted.',
  undecided:
    'For an undecided rule, no case was shown to need it, and no check passed without it. Many rules may help a little, or some trials erred.',
  halted: 'The run was stopped by a cap or by errors. Raise the cap or mend them, and go on with --resume.',
  failing: (count: number, all: number): string =>
    `${count} of ${plural(all, 'case')} failed a trial with the whole prompt. A case that seldom passes guards little.`,
  howToDraft: 'To have a model write a case for each unguarded rule, run again with --resume --draft.',
  drafts: ({ file, tried, kept }: NonNullable<Coverage['drafts']>): string =>
    `Drafts were tried for ${plural(tried, 'rule')}, and ${kept} passed with the rule and failed without it.${kept > 0 ? ` They are in ${name(file)}. To accept one, delete its "human_rating". Until then it does not run.` : ' A stronger --draft-model may do better.'}`,
  spend: (spend: Spend): string => `This made ${describeSpend(spend)}.`,
};
