// How well the raters of a dataset agree with each other, as lines for a terminal.
import type { Row } from '../dataset/row.ts';
import {
  agreedRating,
  answerKey,
  ballotSide,
  describeVotes,
  findDispute,
  findPairDisputes,
  groupBallots,
  isOfRuns,
  raterKey,
  raterName,
  type Vote,
} from '../dataset/votes.ts';
import { cohenKappa } from '../stats/agreement.ts';
import { estimate } from '../stats/summary.ts';
import { alignColumns } from '../text/columns.ts';
import { isolate, oneLine, percent, plural } from '../text/display.ts';

type Rows = readonly { id: string; row: Row }[];

/** More would bury the summary, and `review export` has them all. */
const MAX_LISTED = 10;

/** A name for each rater. Two queues with one name get a number each. */
function namesIn(votes: readonly Vote[]): (vote: Vote) => string {
  const raters = new Map(votes.map((vote) => [raterKey(vote), vote]));
  const names = new Map<string, string>();
  for (const [name, same] of Map.groupBy(raters.values(), raterName))
    for (const [index, vote] of same.entries())
      names.set(raterKey(vote), same.length > 1 ? `${name} (${index + 1})` : name);
  return (vote) => names.get(raterKey(vote)) ?? '';
}

function agreementTable(ballots: readonly Vote[][]): string[] {
  const name = namesIn(ballots.flat());
  const meetings = ballots.flatMap((ballot) => {
    const sorted = ballot.toSorted((a, b) => (name(a) < name(b) ? -1 : 1));
    return sorted.flatMap((first, index) => sorted.slice(index + 1).map((second) => [first, second] as const));
  });
  if (meetings.length === 0) {
    const raters = new Set(
      ballots
        .flat()
        .filter(({ round }) => round === undefined)
        .map(raterKey),
    );
    return raters.size > 1 ? ['No two raters rated the same answer, so how well they agree is unknown.'] : [];
  }
  const byPair = Map.groupBy(meetings, (pair) => pair.map((vote) => isolate(oneLine(name(vote), 40))).join(' and '));
  const rows = [...byPair].map(([who, pairs]) => {
    const sides = pairs.map(
      ([a, b]) => [ballotSide(a, a.pass_mark ?? b.pass_mark), ballotSide(b, a.pass_mark ?? b.pass_mark)] as const,
    );
    const { rate, interval } = estimate(sides.filter(([a, b]) => a === b).length, sides.length);
    const kappa = cohenKappa(sides)?.toFixed(2) ?? 'n/a';
    return [who, String(pairs.length), `${percent(rate)} (${interval.map(percent).join(' to ')})`, kappa];
  });
  return alignColumns([['raters', 'both rated', 'agreement (95% interval)', "Cohen's κ"], ...rows]);
}

function sideLines(pairs: readonly Vote[][]): string[] {
  const won = (rating: string | undefined): number => pairs.filter((ballot) => agreedRating(ballot) === rating).length;
  const counts = `the candidate won ${won('b')}, the baseline ${won('a')}, ${plural(won('tie'), 'tie')}`;
  return pairs.length > 0 ? [`Of ${plural(pairs.length, 'pair')}, ${counts}, and ${won(undefined)} disputed.`] : [];
}

export function agreementLines(rows: Rows): string[] {
  const disputes = rows.flatMap(({ id, row }) => {
    const ballots = [findDispute(row) ?? [], ...findPairDisputes(row)].filter(({ length }) => length > 0);
    return ballots.map((ballot) => `  ${isolate(oneLine(id, 60))}: ${isolate(oneLine(describeVotes(ballot), 200))}`);
  });
  const heading = `The raters disagree on ${plural(disputes.length, 'row')}. Each rating is kept, and "calibrate" leaves such rows out. To settle them, run "review export".`;
  return [
    ...agreementTable(rows.flatMap(({ row }) => groupBallots(row))),
    ...sideLines(
      rows.flatMap(({ row }) => [
        ...new Map(
          groupBallots(row)
            .filter((ballot) => isOfRuns(ballot, row))
            .map((ballot) => [answerKey(ballot[0] ?? {}), ballot]),
        ).values(),
      ]),
    ),
    ...(disputes.length > 0 ? [heading, ...disputes.slice(0, MAX_LISTED)] : []),
    ...(disputes.length > MAX_LISTED ? [`  … and ${disputes.length - MAX_LISTED} more`] : []),
  ];
}
