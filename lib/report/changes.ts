// What differs between the two sides, as a reader wants to see it.
import { diffArrays } from 'diff';
import type { Change } from '../model/change.ts';
import type { ColumnResult } from '../model/comparison.ts';
import { caseTitle } from '../model/comparison.ts';
import { SIDES } from '../model/trial.ts';
import type { SuiteVerdict } from '../model/verdict.ts';
import { oneLine } from '../text/display.ts';
import { names } from './sentences/words.ts';

export interface DiffLine {
  sign: '+' | '-' | ' ';
  text: string;
}

/** A short change is all in its title. */
export interface ShownChange {
  title: string;
  lines: DiffLine[];
}

/** Two values of this length still fit on one line. */
const SHORT = 50;
/** `verdict.json` has both texts whole. */
const [MAX_LINES, MAX_LINE] = [40, 400];
/** A diff takes time in proportion to this. Texts that differ more are shown as replaced. */
const MAX_EDITS = 500;

/** A prompt is often one long line, so its sentences are compared, and the lines inside a JSON string too. */
function piecesOf(text: string | undefined): string[] {
  return (text ?? '')
    .split(/\r?\n|(?<=\\n)|(?<=[.!?؟۔]) (?=\S)|(?<=[}\]"],)(?=["{])/)
    .filter((piece, _, all) => piece !== '' || all.length > 1);
}

function diffOf({ before, after }: Change): DiffLine[] {
  const [old, now] = [piecesOf(before), piecesOf(after)];
  const whole = [
    { removed: true, added: false, value: old },
    { removed: false, added: true, value: now },
  ];
  const lines = (diffArrays(old, now, { maxEditLength: MAX_EDITS }) ?? whole).flatMap(({ added, removed, value }) =>
    value.map((text): DiffLine => ({ sign: added ? '+' : removed ? '-' : ' ', text: oneLine(text, MAX_LINE) })),
  );
  const nearAChange = lines.filter((_, index) =>
    lines.slice(Math.max(0, index - 1), index + 2).some(({ sign }) => sign !== ' '),
  );
  if (nearAChange.length === 0) return [{ sign: ' ', text: 'only in its spacing' }];
  const more = nearAChange.length - MAX_LINES;
  return more > 0 ? [...nearAChange.slice(0, MAX_LINES), { sign: ' ', text: `… and ${more} more lines` }] : nearAChange;
}

function shown(change: Omit<Change, 'kind'> & { kind: string }): ShownChange {
  const { kind, name, before, after } = change;
  const title = oneLine(name === kind ? kind : `${kind} ${name}`, 120);
  const isShort = [before, after].every((text = '') => text.length <= SHORT && !text.includes('\n'));
  if (isShort && kind !== 'prompt')
    return {
      title: `${title}: ${oneLine(before || 'not set', SHORT)} → ${oneLine(after || 'not set', SHORT)}`,
      lines: [],
    };
  const state = before === undefined ? ' (added)' : after === undefined ? ' (removed)' : '';
  return { title: title + state, lines: diffOf(change as Change) };
}

/** The run labels that differ, such as the model that really served each side. */
function labelChanges({ totals, baseline, candidate }: ColumnResult, promptIsShown: boolean): Omit<Change, 'kind'>[] {
  if (!baseline || !candidate) return [];
  const labels = [...new Set(SIDES.flatMap((side) => Object.keys(totals[side].labels)))];
  return [
    ...labels.map((name) => ({ name, before: totals.baseline.labels[name], after: totals.candidate.labels[name] })),
    ...(promptIsShown ? [] : [{ name: 'prompt', before: baseline.prompt, after: candidate.prompt }]),
  ].filter(({ before, after }) => before !== after);
}

/** Whole cases that were added, removed or edited take one line for each of the three. */
function wholeCases({ columns }: SuiteVerdict, changes: readonly Change[]): ShownChange[] {
  const titles = new Map(columns.flatMap(({ cases }) => cases.map((result) => [result.id, caseTitle(result)])));
  const groups = Map.groupBy(changes, ({ before, after }) =>
    before === undefined ? 'added' : after === undefined ? 'removed' : 'edited',
  );
  return [...groups].map(([state, same]) => ({
    title: `cases ${state}: ${names(same.map(({ name }) => titles.get(name) ?? name))}`,
    lines: [],
  }));
}

export function shownChanges(suite: SuiteVerdict): ShownChange[] {
  const { cases = [], others = [] } = Object.groupBy(suite.changes, ({ kind, name }) =>
    kind === 'case' && !/ (risk_level|tags)$/.test(name) ? 'cases' : 'others',
  );
  const labels = suite.columns
    .flatMap((column) =>
      labelChanges(
        column,
        others.some(({ kind }) => kind === 'prompt'),
      ),
    )
    .filter((label) => !others.some(({ before, after }) => before === label.before && after === label.after))
    .map((label) => ({ ...label, kind: label.name === 'prompt' ? 'prompt' : 'label' }));
  const all = [...[...others, ...labels].map(shown), ...wholeCases(suite, cases)];
  return [...new Map(all.map((change) => [JSON.stringify(change), change])).values()];
}

/** Which commits were compared, when the two sides come from different checkouts. */
export function commitsLine({
  commits: { baseline, candidate } = {},
  acrossCheckouts,
}: SuiteVerdict): string | undefined {
  if (!acrossCheckouts || !baseline || !candidate) return undefined;
  return `Baseline: commit ${baseline.slice(0, 10)}. Candidate: the working tree on commit ${candidate.slice(0, 10)}.`;
}
