import type { EarlyStop } from '../../../model/draw.ts';
import type { Contest, NoYardstick, Standing } from '../../../model/ranking.ts';
import type { Spend } from '../../../model/spend.ts';
import { oneLine, plural } from '../../../text/display.ts';
import { HALTS } from './findings.ts';
import { describeSpend, names } from './format.ts';

type By = Contest['by'];

const statuses: Record<Standing['status'] | 'baseline' | 'unusable', string> = {
  adequate: 'adequate',
  worse: 'worse',
  undecided: 'undecided',
  blocked: 'fails the check',
  not_needed: 'not needed',
  no_gain: 'no gain',
  baseline: 'baseline',
  unusable: 'cannot be used',
};

function target(points: number, production: string): string {
  return `within ${plural(points, 'point')} of ${production}`;
}

export const rank = {
  statuses,
  model: 'model',
  status: 'status',
  difference: 'difference [95%]',
  tie: 'tie',
  table: 'The models',
  plot: (by: By): string =>
    `Pass rate against ${by === 'cost' ? 'cost, in dollars for a thousand requests' : 'latency, in ms'}`,
  plotKey:
    'The numbers are those of the table. Each bar is the 95% interval of the difference from production. The dashed line is the margin.',
  /** `by` is undefined when the choice's cost or latency is unknown. */
  choice: (name: string, by: By | undefined, points: number, production: string): string =>
    `CHOICE: ${name} is the ${by ? { cost: 'cheapest', latency: 'fastest' }[by] : 'first'} that was shown to be ${target(points, production)}`,
  noChoice: (points: number, production: string): string =>
    `NO CHOICE: no model was shown to be ${target(points, production)}`,
  ties: (by: By, others: readonly string[]): string => `It ties on ${by} with ${names(others)}, also adequate.`,
  saving: (amount: string, costsMore: boolean): string =>
    `Moving would ${costsMore ? `cost ${amount} more` : `save ${amount}`} for each thousand requests like these cases.`,
  unknownSaving: 'What moving would save is unknown, because a cost is unknown.',
  butWorse: '. It is measurably worse all the same',
  stay: (by: By, production: string): string =>
    `STAY on ${production}: no ${by === 'cost' ? 'cheaper' : 'faster'} model is good enough`,
  timeSaved: (time: string): string => `Moving would save ${time} on the median request.`,
  blocked: (name: string, why: string): string => `${name} has an adequate total, but does not pass a check. ${why}`,
  checkNext: 'It passed a check of each case too. To read its answers beside those of production:',
  halted: (reason: EarlyStop['reason']): string => `It stopped early. ${HALTS[reason]} and go on with --resume.`,
  noYardstick: (problem: NoYardstick, production: string): string => {
    if (problem.kind === 'errors')
      return `${production} could not be graded on every case, so nothing was compared with it. Fix this first: ${oneLine(problem.error, 400)}`;
    return problem.kind === 'unchecked'
      ? 'No case has a check that can fail it, so any model would look adequate. Add checks, or calibrate the judge.'
      : `${production} fails almost every case, so any model would look adequate. Fix the suite first.`;
  },
  unusable: (name: string, { cases, error }: NonNullable<Standing['unusable']>, all: number): string => {
    const some = cases === all ? 'any case' : `${cases} of the ${all} cases`;
    return error === undefined
      ? `${name} cannot be used: the suite does not run it on ${some}.`
      : `${name} cannot be used: it could not answer ${some}. ${oneLine(error, 400)}`;
  },
  unplaced: (by: By, models: readonly string[]): string =>
    `The ${by} of ${names(models)} is unknown, so the order may be wrong.${by === 'cost' ? ' Give the provider "prices".' : ''}`,
  undecided: (models: readonly string[]): string =>
    `${names(models)}: too near the margin to decide. A wider --within would settle it.`,
  made: (cases: number, spend: Spend): string =>
    `A pass is one run over the ${plural(cases, 'case')}. This ranking made ${describeSpend(spend)}.`,
};
