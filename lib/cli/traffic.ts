// The options of the commands that read logs.
import { InvalidArgumentError } from '@commander-js/extra-typings';
import { suggest } from '../core/nearest.ts';
import type { Since } from '../model/monitoring.ts';
import { asciiDigits } from '../text/fold.ts';
import { LOG_FIELDS, type Mapping } from '../traffic/formats/call-log.ts';
import { readTime } from '../traffic/span.ts';
import { commaList } from './arguments.ts';

const UNIT_MS: Record<string, number> = { s: 1e3, m: 60e3, h: 3600e3, d: 86_400e3, w: 604_800e3 };

export function known(name: string, names: readonly string[]): string {
  if (!names.includes(name)) throw new InvalidArgumentError(`"${name}" is unknown. ${suggest(name, names)}`);
  return name;
}

export function pair(text: string): [string, string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError('Write it as name=value.');
  return [name, value];
}

function mapping(text: string, earlier?: Mapping): Mapping {
  const pairs = commaList(text).map(pair);
  return { ...earlier, ...Object.fromEntries(pairs.map(([field, path]) => [known(field, LOG_FIELDS), path])) };
}

export const MAP_OPTION = [
  '--map <field=path>',
  `where another log shape keeps ${LOG_FIELDS.join(', ')}`,
  mapping,
] as const;

/** In milliseconds. */
export function duration(text: string): number {
  const [, amount, unit = ''] = /^([1-9]\d{0,3})([smhdw])$/.exec(asciiDigits(text)) ?? [];
  if (!amount) throw new InvalidArgumentError('Give a length of time, such as 15m, 1h or 1d.');
  return Number(amount) * (UNIT_MS[unit] ?? 0);
}

/** From a time, or the last length of time up to now. */
export function since(text: string): Since {
  const now = Date.now();
  if (/[smhdw]$/.test(text)) return { from: now - duration(text), now };
  const from = readTime(text);
  if (from === undefined)
    throw new InvalidArgumentError('Give a length of time such as 24h, or a time such as 2026-03-21T08:00Z.');
  return { from };
}
