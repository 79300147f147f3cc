// How numbers, dates and users' names for things are written.
import type { CaseResult } from '../../../model/comparison.ts';
import type { Spend } from '../../../model/spend.ts';
import type { Estimate } from '../../../stats/summary.ts';
import { dollars, isolate, listSome, milliseconds, oneLine, percent, plural, toman } from '../../../text/display.ts';

/** A sentence that names more cases than this is no longer read. The list of cases and the JSON have them all. */
export const MOST_NAMED = 20;
/** Enough of an id or a label to know it by. */
export const NAME_LENGTH = 80;

/** Writes a case into a sentence. The page makes a link of it. */
export type Mention = (result: CaseResult) => string;

export function name(text: string): string {
  return isolate(oneLine(text, NAME_LENGTH));
}

/** Of pieces that are ready to show. */
export function list(pieces: readonly string[]): string {
  return listSome([...new Set(pieces)], MOST_NAMED);
}

export function names(texts: readonly string[]): string {
  return list([...new Set(texts)].map(name));
}

export function tallies({ baseline, candidate }: CaseResult): string {
  return [baseline, candidate].map((side) => `${side.passes}/${side.trials}`).join(' → ');
}

export function describeSpend({ calls, usd, unpriced }: Spend): string {
  if (unpriced > 0 && usd === 0) return `${plural(calls, 'call')} of unknown cost`;
  return `${plural(calls, 'call')}, ${dollars(usd)}${unpriced > 0 ? ` and ${unpriced} of unknown cost` : ''}`;
}

function signed(value: number, digits: number): string {
  const rounded = Number(value.toFixed(digits));
  return `${rounded > 0 ? '+' : ''}${rounded.toFixed(digits)}`;
}

export const format = {
  name,
  names,
  list,
  tallies,
  percent,
  dollars,
  milliseconds,
  signed,
  spend: describeSpend,
  number: (value: number, digits = 0): string => value.toFixed(digits),
  /** With three digits at most, for an axis. */
  brief: (value: number): string => String(Number(value.toPrecision(3))),
  /** A rate with its interval. */
  estimate: (value: Estimate | undefined): string =>
    value ? `${percent(value.rate)} [${value.interval.map((end) => Math.round(end * 100)).join(', ')}]` : 'n/a',
  /** A difference with its interval: of rates in points, or of scores as it is. */
  difference: ({ rate, interval }: Estimate, ofScores = false): string => {
    const [size, low, high] = [rate, ...interval].map((value) =>
      ofScores ? signed(value, 2) : signed(value * 100, 1),
    );
    return `${size} [${low}, ${high}]`;
  },
  /** `basis` says where the cost came from. */
  money: (usd: number | undefined, inToman?: number, basis?: string): string => {
    const more = [inToman !== undefined && toman(inToman), basis].filter(Boolean);
    return dollars(usd) + (usd !== undefined && more.length > 0 ? ` (${more.join(', ')})` : '');
  },
  /** Both take an ISO string, or milliseconds since 1970. */
  date: (time: string | number): string => new Date(time).toISOString().slice(0, 10),
  dateTime: (time: string | number): string => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`,
};
