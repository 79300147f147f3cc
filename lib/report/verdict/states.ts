// How the states that the two sides left behind differ.
import { diffArrays } from 'diff';
import { canonicalJson } from '../../core/hash.ts';
import { isTooDeep, type JsonObject, tryExact } from '../../core/json.ts';
import { examples } from '../../gate/examples.ts';
import type { CaseResult } from '../../model/comparison.ts';
import { toolCalls } from '../../model/transcript.ts';
import type { Trial } from '../../model/trial.ts';
import { isolate, oneLine } from '../../text/display.ts';
import { scrub } from '../../text/personal/scrub.ts';
import { en } from '../languages/en/index.ts';

/** A diff takes time in proportion to this. */
const MAX_EDITS = 200;
/** Two states that differ in more have little in common to show. */
const MAX_FIELDS = 50;
/** The page and the JSON have the rest. */
export const FIELDS_POSTED = 6;

/** A side that lacks the field has no value. */
export interface StateDifference {
  field: string;
  baseline?: unknown;
  candidate?: unknown;
}

const isNested = (value: unknown): value is JsonObject => typeof value === 'object' && value !== null;

/** Entries that both lists have are passed over, so one added row does not make each later row differ. */
function listDifferences(before: readonly unknown[], after: readonly unknown[], path: string): StateDifference[] {
  const pieces = diffArrays(before.map(canonicalJson), after.map(canonicalJson), { maxEditLength: MAX_EDITS }) ?? [
    { removed: true, added: false, count: before.length },
    { removed: false, added: true, count: after.length },
  ];
  const found: StateDifference[] = [];
  let [old, now] = [0, 0];
  for (const [index, { added, removed, count }] of pieces.entries()) {
    if (added && pieces[index - 1]?.removed) continue;
    const [gone, come] = [
      added ? 0 : count,
      !removed ? count : pieces[index + 1]?.added ? (pieces[index + 1]?.count ?? 0) : 0,
    ];
    for (let at = 0; (added || removed) && at < Math.min(MAX_FIELDS, Math.max(gone, come)); at++) {
      const [ours, theirs] = [at < gone ? before[old + at] : undefined, at < come ? after[now + at] : undefined];
      found.push(...differences(ours, theirs, `${path}${(at < come ? now : old) + at}.`));
    }
    [old, now] = [old + gone, now + come];
  }
  return found;
}

function differences(baseline: unknown, candidate: unknown, path: string): StateDifference[] {
  if (Array.isArray(baseline) && Array.isArray(candidate)) return listDifferences(baseline, candidate, path);
  if (!isNested(baseline) || !isNested(candidate) || Array.isArray(baseline) || Array.isArray(candidate))
    return canonicalJson(baseline) === canonicalJson(candidate)
      ? []
      : [{ field: path.slice(0, -1), baseline, candidate }];
  const own = (object: JsonObject, key: string): unknown => (Object.hasOwn(object, key) ? object[key] : undefined);
  return [...new Set([...Object.keys(baseline), ...Object.keys(candidate)])].flatMap((key) =>
    differences(own(baseline, key), own(candidate, key), `${path}${key}.`),
  );
}

/** A state that is not JSON is compared by its lines, which count from 1. */
function readState(text: string): unknown {
  const value = tryExact(text);
  return isNested(value) && !isTooDeep(value) ? value : { line: ['', ...text.split(/\r?\n/)] };
}

/** Between the two trials that the case shows, with no personal data. */
export function stateDifferences(result: CaseResult): StateDifference[] {
  const { baseline, candidate } = examples(result);
  const [before, after] = [baseline?.detail?.state, candidate?.detail?.state];
  if (before === undefined || after === undefined || before === after) return [];
  const found = differences(readState(before), readState(after), '').slice(0, MAX_FIELDS);
  // The name of a field says what kind of value it holds.
  const named = found.map(({ field, ...values }) => {
    const name = field.split('.').findLast((part) => !/^\d+$/.test(part)) ?? '';
    return { field, baseline: { [name]: values.baseline }, candidate: { [name]: values.candidate } };
  });
  return scrub(named).map(({ field, ...values }) => ({
    field,
    baseline: Object.values(values.baseline)[0],
    candidate: Object.values(values.candidate)[0],
  }));
}

/** The tools of two trials that made the same calls and got the same answers. */
function toolsAlike(trials: readonly (Trial | undefined)[]): string[] {
  const [before = [], after = []] = trials.map((trial) =>
    (trial?.detail?.transcript ? toolCalls(trial.detail.transcript) : []).map(({ name, arguments: args, result }) => ({
      name,
      args,
      result,
    })),
  );
  return canonicalJson(before) === canonicalJson(after) ? [...new Set(after.map(({ name }) => name))] : [];
}

/** A line for each of the first fields that differ, and one for the tools that may have caused it. */
export function describeStates(result: CaseResult, most: number, { verdict: { states: words } } = en): string[] {
  const found = stateDifferences(result);
  if (found.length === 0) return [];
  const shown = (value: unknown): string =>
    value === undefined ? words.absent : isolate(oneLine(JSON.stringify(value), 160));
  const { baseline, candidate } = examples(result);
  const tools = baseline?.outcome === candidate?.outcome ? [] : toolsAlike([baseline, candidate]);
  return [
    ...found
      .slice(0, most)
      .map(({ field, baseline, candidate }) => words.field(field, shown(baseline), shown(candidate))),
    ...(found.length > most ? [words.more] : []),
    ...(tools.length > 0 ? [words.sameCalls(tools)] : []),
  ];
}
