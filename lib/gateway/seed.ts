// A model that is given the same seed gives the same answer, so repeats would be copies of one lucky or unlucky draw.
import { unitHash } from '../core/hash.ts';
import { isObject, type JsonObject } from '../core/json.ts';

/** Where requests, and the options that they are made from, keep a seed. */
const HOLDERS = ['passthrough', 'generationConfig'];
/** Gemini takes no more than a signed 32-bit number. */
const SEEDS = 2 ** 31;

/** Tells a repeat from every other repeat and case. The first trial of a case has none, and keeps the user's seed. */
export type Repeat = JsonObject | undefined;

/** The fields to put over these options, so that this repeat has a seed of its own. It is the same in every run. */
export function ownSeed(options: JsonObject, repeat: Repeat): JsonObject | undefined {
  if (!repeat) return undefined;
  const { seed } = options;
  const fields = HOLDERS.flatMap((name): [string, unknown][] => {
    const holder = options[name];
    const changed = isObject(holder) && ownSeed(holder, repeat);
    return changed ? [[name, { ...holder, ...changed }]] : [];
  });
  // Some servers take -1 for "no seed".
  if (typeof seed === 'number' && seed >= 0) fields.push(['seed', Math.floor(unitHash([seed, repeat]) * SEEDS)]);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}
