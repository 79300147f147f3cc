import type { Change } from '../../model/change.ts';
import type { CaseResult, CaseSide, ColumnPair } from '../../model/comparison.ts';
import type { Sent, SentRequest } from '../../model/sent.ts';
import { SIDES, type Side } from '../../model/trial.ts';
import { scrub } from '../../text/personal/scrub.ts';
import { comparable } from '../compare.ts';
import { type Samples, steadyEdits } from './steady-edits.ts';

/** An edit that none of so many differing cases shows is rare, and each of them costs a diff. */
const MAX_CASES = 100;
const INSTRUCTION = { kind: 'instruction', name: 'instruction' } as const;
const OTHER_SIDE = { baseline: 'candidate', candidate: 'baseline' } as const;

type Part = Pick<Change, 'kind' | 'name'> & { text: string };
type Requests = Sent['requests'];
type TextsByTrial = readonly string[][];

function bySide<T>(make: (side: Side) => T): Record<Side, T> {
  return { baseline: make('baseline'), candidate: make('candidate') };
}

function sentBy({ all }: CaseSide): Sent[] {
  return all.flatMap(({ sent, outcome }) => (sent && outcome !== 'error' ? sent : []));
}

function splitRequest({ model, instructions, tools, parameters }: SentRequest): Part[] {
  const named = (kind: Part['kind'], texts: Record<string, string>): Part[] =>
    Object.entries(texts).map(([name, text]) => ({ kind, name, text }));
  return [
    ...named('model', { model }),
    { ...INSTRUCTION, text: instructions },
    ...named('tool', tools),
    ...named('parameter', parameters),
  ];
}

function partKey({ kind, name }: Pick<Change, 'kind' | 'name'>): string {
  return JSON.stringify({ kind, name });
}

/** For each part, the texts that one trial sent, each once and in order. */
function textsByPart(requests: Requests): Map<string, string[]> {
  const parts = Map.groupBy(requests.flatMap(splitRequest), partKey);
  return new Map([...parts].map(([key, same]) => [key, [...new Set(same.map(({ text }) => text))]]));
}

function fewest(trials: TextsByTrial): number {
  return Math.min(...trials.map(({ length }) => length));
}

function most(trials: TextsByTrial): number {
  return Math.max(...trials.map(({ length }) => length));
}

/** A program may have several prompts. Those that the other side never sent pair in their order. */
function pairPrompts(all: Record<Side, TextsByTrial>, unknown: Record<Side, TextsByTrial>): Samples[] {
  const at = (place: number): Samples => ({
    before: unknown.baseline.map((texts) => texts[place] ?? ''),
    after: unknown.candidate.map((texts) => texts[place] ?? ''),
  });
  const addsPrompt = (own: Side, other: Side): boolean =>
    fewest(unknown[own]) > 0 && most(unknown[other]) === 0 && fewest(all[own]) > most(all[other]);
  if (addsPrompt('baseline', 'candidate') || addsPrompt('candidate', 'baseline')) return [at(0)];
  return Array.from({ length: fewest([...unknown.baseline, ...unknown.candidate]) }, (_, place) => at(place));
}

function requestsBy(side: CaseSide): Requests[] {
  return sentBy(side).flatMap(({ requests }) => (requests.length > 0 ? [requests] : []));
}

function isSeen({ baseline, candidate }: CaseResult): boolean {
  return requestsBy(baseline).length > 0 && requestsBy(candidate).length > 0;
}

/** The trials of one file that sent the same share one list, so each list is turned into text once. */
function differingCases(cases: readonly CaseResult[]): CaseResult[] {
  const texts = new Map<Requests, string>();
  return cases.filter(({ baseline, candidate }) => {
    const lists = [...requestsBy(baseline), ...requestsBy(candidate)];
    for (const list of lists) if (!texts.has(list)) texts.set(list, JSON.stringify(list));
    return new Set(lists.map((list) => texts.get(list))).size > 1;
  });
}

/** Every text that these trials sent, after the key of its part. */
function allTexts(trials: readonly Requests[]): Set<string> {
  return new Set(
    [...new Set(trials)]
      .flat()
      .flatMap(splitRequest)
      .map((part) => partKey(part) + part.text),
  );
}

/** A text that the other side sent for any case is no edit: the model only took another path. */
function samplesIn(result: CaseResult, known: Record<Side, Set<string>>): (Samples & { key: string })[] {
  const trials = bySide((side) => requestsBy(result[side]).map(textsByPart));
  const keys = new Set(SIDES.flatMap((side) => trials[side].flatMap((parts) => [...parts.keys()])));
  return [...keys].flatMap((key) => {
    const all = bySide((side) => trials[side].map((parts) => parts.get(key) ?? []));
    const unknown = bySide((side) =>
      all[side].map((texts) => texts.filter((text) => !known[OTHER_SIDE[side]].has(key + text))),
    );
    if (key === partKey(INSTRUCTION)) return pairPrompts(all, unknown).map((pair) => ({ key, ...pair }));
    const { baseline: before, candidate: after } = bySide((side) =>
      all[side].map((texts) => texts.toSorted().join(' ')),
    );
    return SIDES.some((side) => fewest(unknown[side]) > 0) ? { key, before, after } : [];
  });
}

export function sentChanges(column: ColumnPair): Change[] {
  const seen = comparable(column.cases).filter(isSeen);
  const known = bySide((side) => allTexts(seen.flatMap((result) => requestsBy(result[side]))));
  const samples = differingCases(seen)
    .slice(0, MAX_CASES)
    .flatMap((result) => samplesIn(result, known));
  return [...Map.groupBy(samples, ({ key }) => key)].flatMap(([key, same]) =>
    steadyEdits(same, seen.length === 1).map((edit) => {
      const part: Pick<Change, 'kind' | 'name'> = JSON.parse(key);
      // A program may put a customer's details into its requests, and the changes are printed and posted.
      const [before, after] = scrub([{ [part.name]: edit.before }, { [part.name]: edit.after }]).map(
        (texts) => Object.values(texts)[0] || undefined,
      );
      return { ...part, before, after };
    }),
  );
}

/** Whether some case is seen to have opened with another request on each side. */
export function opensDifferently({ cases }: ColumnPair): boolean {
  return comparable(cases).some(({ baseline, candidate }) => {
    const [before, after] = [sentBy(baseline), sentBy(candidate)];
    return (
      before.length > 0 && after.length > 0 && !before.some(({ first }) => after.some((sent) => sent.first === first))
    );
  });
}
