import type { Estimate } from '../../../stats/summary.ts';
import { ISOLATES, oneLine } from '../../../text/display.ts';
import { type format as english, MOST_NAMED, NAME_LENGTH } from '../en/format.ts';

const UNKNOWN = 'نامعلوم';
const JALALI = { calendar: 'persian', timeZone: 'Asia/Tehran' } as const;

const formats = new Map<string, Intl.NumberFormat>();

function written(value: number, digits: number, signDisplay: 'negative' | 'exceptZero'): string {
  const key = digits + signDisplay;
  const known =
    formats.get(key) ??
    new Intl.NumberFormat('fa-IR', { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay });
  formats.set(key, known);
  return known.format(value);
}

export function number(value: number, digits = 0): string {
  return written(value, digits, 'negative');
}

function signed(value: number, digits: number): string {
  return written(value, digits, 'exceptZero');
}

/** Text in any script, which keeps its own direction inside a Persian sentence. */
export function name(text: string, length = NAME_LENGTH): string {
  return `\u2068${oneLine(text, length).replace(ISOLATES, '')}\u2069`;
}

/** A command, a flag or an option. */
export function code(text: string): string {
  return `\u2066${text}\u2069`;
}

export function list(pieces: readonly string[]): string {
  const all = [...new Set(pieces)];
  const shown = all.slice(0, MOST_NAMED).join('، ');
  return all.length > MOST_NAMED ? `${shown} و ${number(all.length - MOST_NAMED)} تای دیگر` : shown;
}

export function names(texts: readonly string[]): string {
  return list([...new Set(texts)].map((text) => name(text)));
}

export function percent(share: number | undefined): string {
  return share === undefined ? UNKNOWN : `${number(share * 100, 1)}٪`;
}

export function dollars(amount: number | undefined): string {
  return amount === undefined
    ? UNKNOWN
    : `${amount.toLocaleString('fa-IR', amount < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 2 })} دلار`;
}

function between({ interval }: Estimate, write: (end: number) => string): string {
  return `[${interval.map(write).join('\u00A0تا\u00A0')}]`;
}

export const format: typeof english = {
  name: (text) => name(text),
  names,
  list,
  percent,
  dollars,
  number,
  signed,
  brief: (value) => value.toLocaleString('fa-IR', { maximumSignificantDigits: 3 }),
  tallies: ({ baseline, candidate }) =>
    [baseline, candidate].map((side) => `${number(side.passes)} از ${number(side.trials)}`).join(' ← '),
  milliseconds: (amount) => (amount === undefined ? UNKNOWN : `${number(amount)} میلی‌ثانیه`),
  spend: ({ calls, usd, unpriced }) =>
    unpriced > 0 && usd === 0
      ? `${number(calls)} فراخوانی با هزینهٔ نامعلوم`
      : `${number(calls)} فراخوانی، ${dollars(usd)}${unpriced > 0 ? ` و ${number(unpriced)} فراخوانی با هزینهٔ نامعلوم` : ''}`,
  estimate: (value) => (value ? `${percent(value.rate)} ${between(value, (end) => number(end * 100))}` : UNKNOWN),
  difference: (value, ofScores) => {
    const write = (end: number): string => (ofScores ? signed(end, 2) : signed(end * 100, 1));
    return `${write(value.rate)} ${between(value, write)}`;
  },
  money: (usd, inToman, basis) => {
    if (usd === undefined) return UNKNOWN;
    const [first, ...more] = [inToman !== undefined && `${number(inToman)} تومان`, dollars(usd), basis].filter(Boolean);
    return more.length > 0 ? `${first} (${more.join('، ')})` : String(first);
  },
  date: (time) => new Date(time).toLocaleDateString('fa-IR', { ...JALALI, dateStyle: 'medium' }),
  dateTime: (time) =>
    `${new Date(time).toLocaleString('fa-IR', { ...JALALI, dateStyle: 'long', timeStyle: 'short' })} به وقت تهران`,
};
