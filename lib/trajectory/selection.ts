import { closest } from 'fastest-levenshtein';
import { toList } from '../core/json.ts';
import type { NumberedCall } from '../model/transcript.ts';
import { quote } from '../text/display.ts';
import { argumentFaults, argumentsMatch, type Matching } from './arguments.ts';
import {
  describeCall,
  type Expectation,
  type ExpectedCall,
  failedUnder,
  isConsidered,
  wantedCalls,
} from './expectation.ts';
import { maximumMatching } from './matching.ts';

/** Enough calls to see the order in a reason of one line. */
const CALLS_SHOWN = 12;
/** Enough to see what is wrong with one call. */
const DIFFERENCES_SHOWN = 4;
/** A reason shows fewer faults than this, so later ones are not worth the slow search for the nearest call. */
const FAULTS_EXPLAINED = 10;

type Fits = (wanted: ExpectedCall, call: NumberedCall) => boolean;

const sameName: Fits = (wanted, call) => wanted.name === call.name;

function missing(wanted: ExpectedCall, calls: readonly NumberedCall[]): string {
  const name =
    calls.length > 0
      ? closest(
          wanted.name,
          calls.map((call) => call.name),
        )
      : undefined;
  const nearest = calls.find((call) => call.name === name);
  const expected = `${wanted.name}${wanted.arguments ? `(${quote(wanted.arguments)})` : ''}`;
  return `missing ${expected}; ${nearest ? `the nearest call is ${describeCall(nearest)}` : 'no such tool was called'}`;
}

function orderFaults(
  wanted: readonly ExpectedCall[],
  calls: readonly NumberedCall[],
  fits: Fits,
  order: 'ordered' | 'contiguous',
): string[] {
  // Calls of one message have no order, because none of them waited for the result of another.
  const messages = [...Map.groupBy(calls, ({ turn }) => turn).values()];
  const fitsAt = (entry: ExpectedCall | undefined, index: number): boolean =>
    entry !== undefined && (messages[index] ?? []).some((call) => fits(entry, call));
  let holds: boolean;
  if (order === 'contiguous') {
    const isAlone = (start: number, offset: number): boolean =>
      offset === 0 || offset === wanted.length - 1 || messages[start + offset]?.length === 1;
    holds =
      wanted.length === 0 ||
      messages.some((_, start) =>
        wanted.every((entry, offset) => fitsAt(entry, start + offset) && isAlone(start, offset)),
      );
  } else {
    // Taking the earliest fit is exact here: no later choice leaves more room for what follows.
    let found = 0;
    for (const index of messages.keys()) if (fitsAt(wanted[found], index)) found++;
    holds = found >= wanted.length;
  }
  if (holds) return [];
  const expected = wanted
    .slice(0, CALLS_SHOWN)
    .map((entry) => entry.name)
    .join(', ');
  const made = calls
    .slice(0, CALLS_SHOWN)
    .map(
      (call, at) =>
        `${call.name} at step ${call.step}${calls[at - 1]?.turn === call.turn ? ' in the same message' : ''}`,
    )
    .join(', ');
  return [`expected ${expected} ${order === 'contiguous' ? 'one after another' : 'in that order'}, got ${made}`];
}

/**
 * Which tools were called, with what, and in what order. Each mistake is charged to one boundary only: the right
 * tool with a wrong argument is not also a missing call and an extra one.
 */
export function callFaults(
  all: readonly NumberedCall[],
  expectation: Expectation,
): Record<'selection' | 'arguments' | 'order', string[]> {
  const { ignoreFailed, order = 'any', arguments: mode = 'exact', normalize = false } = expectation;
  const considered = ({ name }: ExpectedCall | NumberedCall): boolean => isConsidered(name, expectation);
  const failed = failedUnder(expectation);
  const calls = all.filter((call) => considered(call) && !(ignoreFailed && failed(call)));
  const wanted = wantedCalls(expectation).filter(considered);
  const matching: Matching = { mode: mode === 'subset' ? 'subset' : 'exact', normalize };
  const fits: Fits = (entry, call) =>
    sameName(entry, call) &&
    (mode === 'ignore' || !entry.arguments || argumentsMatch(entry.arguments, call.arguments, matching));

  const partners = maximumMatching(
    wanted.map((entry) => [...calls.keys()].filter((index) => fits(entry, calls[index] as NumberedCall))),
  );
  const taken = new Set(partners);
  const spare = calls.filter((_, index) => !taken.has(index));
  // An attempt at a forbidden tool counts even when it failed, or is outside `only`.
  const selection = all
    .filter((call) => toList(expectation.forbidden).includes(call.name))
    .map((call) => `forbidden call at ${describeCall(call)}`);
  const wrong: string[] = [];
  const made = wanted.filter((entry, index) => {
    if (partners[index] !== -1) return true;
    const rivals = spare
      .filter((call) => sameName(entry, call))
      .slice(0, wrong.length < FAULTS_EXPLAINED ? undefined : 1);
    const [nearest] = rivals
      .map((call) => ({ call, faults: argumentFaults(entry.arguments, call.arguments, matching) }))
      .sort((a, b) => a.faults.length - b.faults.length);
    if (!nearest) {
      selection.push(missing(entry, calls));
      return false;
    }
    spare.splice(spare.indexOf(nearest.call), 1);
    wrong.push(`${describeCall(nearest.call)}: ${nearest.faults.slice(0, DIFFERENCES_SHOWN).join(', ')}`);
    return true;
  });
  if (expectation.extraCalls === 'forbid')
    selection.push(...spare.map((call) => `extra call at ${describeCall(call)}`));

  const invalid = calls.filter((call) => call.invalid).map((call) => `${describeCall(call)}: ${call.invalid}`);
  return {
    selection,
    arguments: [...invalid, ...wrong],
    order: order === 'any' ? [] : orderFaults(made, calls, wrong.length > 0 ? sameName : fits, order),
  };
}
