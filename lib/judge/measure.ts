import { asText } from '../core/json.ts';
import { type Correlations, cohenKappa, correlations } from '../stats/agreement.ts';
import type { JudgeErrors } from '../stats/correction.ts';
import { estimate, type Interval, mean, sum, type Tally } from '../stats/summary.ts';
import { percent } from '../text/display.ts';
import { humanPasses, type Label } from './labels.ts';

const MIN_PER_CLASS = 15;
/** Each class may fall this far short of the bar for accuracy: it has only part of the labels. */
const CLASS_ALLOWANCE = 0.1;

export interface Agreement extends Partial<Correlations> {
  n: number;
  accuracy: number;
  accuracyInterval: Interval;
  kappa: number | null;
  /** On the rows that people passed, or where they chose a. */
  sensitivity?: number;
  sensitivityInterval?: Interval;
  /** On the rows that people failed, or where they chose b. */
  specificity?: number;
  specificityInterval?: Interval;
  /** What people said, then what the judge said. A pair counts once for each order. */
  confusion: Record<string, Record<string, number>>;
  errors?: JudgeErrors;
  kappaOriginal?: number;
  kappaSwapped?: number;
  positionAgreement?: number;
  longerPreference?: number;
  humanLongerPreference?: number;
}

/** One label as categories: the person's, and the judge's in each order. */
interface Vote {
  label: Label;
  human: string;
  judge: string[];
}

export interface PassMarks {
  human: number;
  judge: number;
}

function toVote(label: Label, marks: PassMarks): Vote {
  if (label.choices)
    return {
      label,
      human: String(label.row.human_rating),
      judge: label.choices.map((choice) => choice ?? 'unreadable'),
    };
  const judge = typeof label.score === 'number' ? (label.score >= marks.judge ? 'pass' : 'fail') : 'unreadable';
  return { label, human: humanPasses(label, marks.human) ? 'pass' : 'fail', judge: [judge] };
}

/**
 * The rate is that of the rows, whose two orders are averaged. But a judge that grades one answer to a question rightly
 * tends to grade the like of it rightly too, so answers to one question with one rating are one piece of evidence.
 */
function correct(votes: readonly Vote[]): Tally {
  const rights = votes.map(({ human, judge }) => mean(judge.map((said) => Number(said === human))));
  const trials = new Set(votes.map(({ label, human }) => `${human} ${label.asked}`)).size;
  return { passes: trials === votes.length ? sum(rights) : trials * mean(rights), trials };
}

/** A record holds whole numbers. */
function rounded({ passes, trials }: Tally): Tally {
  return { passes: Math.round(passes), trials };
}

function longerShare(votes: readonly Vote[], choices: (vote: Vote) => string[]): number | undefined {
  const picks = votes.flatMap((vote) => {
    const difference = asText(vote.label.row.item.output_a).length - asText(vote.label.row.item.output_b).length;
    return difference === 0
      ? []
      : choices(vote)
          .filter((choice) => choice === 'a' || choice === 'b')
          .map((choice) => Number((choice === 'a') === difference > 0));
  });
  return picks.length > 0 ? mean(picks) : undefined;
}

function pairFigures(votes: readonly Vote[], kappas: readonly (number | undefined)[]): Partial<Agreement> {
  return {
    kappaOriginal: kappas[0],
    kappaSwapped: kappas[1],
    positionAgreement: mean(votes.map(({ judge }) => Number(judge[0] === judge[1]))),
    longerPreference: longerShare(votes, (vote) => vote.judge),
    humanLongerPreference: longerShare(votes, (vote) => [vote.human]),
  };
}

function scaleFigures(labels: readonly Label[]): Correlations | undefined {
  const scored = labels.filter(({ row, score }) => typeof score === 'number' && typeof row.human_rating === 'number');
  return correlations(
    scored.map(({ row }) => Number(row.human_rating)),
    scored.map(({ score }) => Number(score)),
  );
}

/** What keeps the judge from being trusted. Each lower bound is that of a 95% interval. */
function shortfalls(overall: Tally, classes: readonly [name: string, Tally][], bar: number): string[] {
  const below = (what: string, { passes, trials }: Tally, least: number): string[] => {
    const { rate, interval } = estimate(passes, trials);
    return interval[0] > least
      ? []
      : [`${what} is ${percent(rate)}, and its lower bound of ${percent(interval[0])} is not above ${percent(least)}.`];
  };
  return [
    ...below('Accuracy', overall, bar),
    ...classes.flatMap(([name, tally]) =>
      tally.trials < MIN_PER_CLASS
        ? [
            `Only ${tally.trials} labels say "${name}", and at least ${MIN_PER_CLASS} must. Those of one question count as one.`,
          ]
        : below(`Agreement on "${name}"`, tally, bar - CLASS_ALLOWANCE),
    ),
  ];
}

/** How many more labels would do, given to the smaller class first, if the judge went on as it has. */
function labelsWanted(classes: readonly [string, Tally][], bar: number): number | null {
  for (let size = MIN_PER_CLASS; size <= 5000; size = Math.ceil(size * 1.05)) {
    const grown = classes.map(([name, { passes, trials }]): [string, Tally] => {
      const total = Math.max(size, trials);
      return [name, { passes: total * (trials > 0 ? passes / trials : 1), trials: total }];
    });
    const overall = {
      passes: sum(grown.map(([, tally]) => tally.passes)),
      trials: sum(grown.map(([, tally]) => tally.trials)),
    };
    const more = overall.trials - sum(classes.map(([, tally]) => tally.trials));
    if (more > 0 && shortfalls(overall, grown, bar).length === 0) return more;
  }
  return null;
}

export interface Measurement {
  agreement: Agreement;
  shortfalls: string[];
  /** Null when no number of labels would help. */
  moreLabels: number | null;
  disagreements: Label[];
}

/** How well the judge's verdicts agree with the ratings. An unreadable verdict counts as wrong. */
export function measure(labels: readonly Label[], marks: PassMarks, bar: number): Measurement {
  const votes = labels.map((label) => toVote(label, marks));
  const pairs = labels[0]?.choices !== undefined;
  const tallyClass = (name: string): [string, Tally] => [name, correct(votes.filter(({ human }) => human === name))];
  const classes = [tallyClass(pairs ? 'a' : 'pass'), tallyClass(pairs ? 'b' : 'fail')] as const;
  const overall = correct(votes);
  const [sensitivity, specificity] = classes.map(([, { passes, trials }]) =>
    trials > 0 ? estimate(passes, trials) : undefined,
  );
  const kappas = (pairs ? [0, 1] : [0]).map((order) =>
    cohenKappa(votes.map(({ human, judge }) => [human, judge[order]])),
  );
  const confusion: Agreement['confusion'] = {};
  for (const { human, judge } of votes)
    for (const said of judge) confusion[human] = { ...confusion[human], [said]: (confusion[human]?.[said] ?? 0) + 1 };

  const { rate: accuracy, interval: accuracyInterval } = estimate(overall.passes, overall.trials);
  const lacking = shortfalls(overall, classes, bar);
  return {
    agreement: {
      n: votes.length,
      accuracy,
      accuracyInterval,
      kappa: kappas.every((kappa) => kappa !== undefined) ? mean(kappas) : null,
      sensitivity: sensitivity?.rate,
      sensitivityInterval: sensitivity?.interval,
      specificity: specificity?.rate,
      specificityInterval: specificity?.interval,
      confusion,
      ...(pairs
        ? pairFigures(votes, kappas)
        : {
            ...scaleFigures(labels),
            errors: { sensitivity: rounded(classes[0][1]), specificity: rounded(classes[1][1]) },
          }),
    },
    shortfalls: lacking,
    moreLabels: lacking.length > 0 ? labelsWanted(classes, bar) : 0,
    disagreements: votes.filter(({ human, judge }) => judge.some((said) => said !== human)).map(({ label }) => label),
  };
}
