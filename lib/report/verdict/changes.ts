// What differs between the two sides, as a reader wants to see it.
import { diffArrays } from 'diff';
import type { Change } from '../../model/change.ts';
import type { ColumnResult } from '../../model/comparison.ts';
import { caseTitle } from '../../model/comparison.ts';
import { SIDES } from '../../model/trial.ts';
import type { SuiteVerdict } from '../../model/verdict.ts';
import { oneLine } from '../../text/display.ts';
import { en } from '../languages/en/index.ts';
import type { Language } from '../languages/index.ts';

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
function splitPieces(text: string | undefined): string[] {
  return (text ?? '')
    .split(/\r?\n|(?<=\\n)|(?<=[.!?؟۔])(?<!(?:^|\n) *\d{1,3}\.) (?=\S)|(?<=[}\]"],)(?=["{])/)
    .filter((piece, _, all) => piece !== '' || all.length > 1);
}

function diffChange(
  { before, after }: Pick<Change, 'before' | 'after'>,
  words: Language['verdict']['changes'],
): DiffLine[] {
  const [old, now] = [splitPieces(before), splitPieces(after)];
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
  if (nearAChange.length === 0) return [{ sign: ' ', text: words.onlySpacing }];
  const more = nearAChange.length - MAX_LINES;
  return more > 0 ? [...nearAChange.slice(0, MAX_LINES), { sign: ' ', text: words.moreLines(more) }] : nearAChange;
}

export function showChange(
  change: Omit<Change, 'kind'> & { kind: Change['kind'] | 'label' },
  { verdict, format }: Language,
): ShownChange {
  const { kind, name, before, after } = change;
  const words = verdict.changes;
  const title = words.kinds[kind] + (name === kind ? '' : ` ${format.name(name)}`);
  const isShort = [before, after].every((text = '') => text.length <= SHORT && !text.includes('\n'));
  if (isShort && kind !== 'prompt' && kind !== 'instruction')
    return { title: `${title}: ${words.move(oneLine(before ?? '', SHORT), oneLine(after ?? '', SHORT))}`, lines: [] };
  const shift = changeKind(change);
  return {
    title: title + (shift === 'edited' ? '' : ` (${verdict.cases.shifts[shift]})`),
    lines: diffChange(change, words),
  };
}

function changeKind({ before, after }: Pick<Change, 'before' | 'after'>): 'added' | 'removed' | 'edited' {
  return before === undefined ? 'added' : after === undefined ? 'removed' : 'edited';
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
function wholeCases(
  { columns }: SuiteVerdict,
  changes: readonly Change[],
  { verdict, format }: Language,
): ShownChange[] {
  const ids = new Set(changes.map(({ name }) => name));
  const named = columns.flatMap(({ cases }) => cases.filter(({ id }) => ids.has(id)));
  const titles = new Map(named.map((result) => [result.id, caseTitle(result)]));
  return [...Map.groupBy(changes, changeKind)].map(([shift, same]) => ({
    title: verdict.changes.wholeCases(
      verdict.cases.shifts[shift],
      format.names(same.map(({ name }) => titles.get(name) ?? name)),
    ),
    lines: [],
  }));
}

/** An edit of a file of instructions is seen in the requests too. It is shown once, under the file's name. */
function withoutEchoes(changes: readonly Change[]): Change[] {
  const texts = ({ before, after }: Change): string => JSON.stringify([before?.trim(), after?.trim()]);
  const ofKind = (kind: Change['kind']): Set<string> =>
    new Set(changes.filter((each) => each.kind === kind).map(texts));
  const [inFiles, sent] = [ofKind('file'), ofKind('instruction')];
  return changes.flatMap((change): Change[] => {
    if (change.kind === 'instruction' && inFiles.has(texts(change))) return [];
    return change.kind === 'file' && sent.has(texts(change)) ? [{ ...change, kind: 'instruction' }] : [change];
  });
}

export function shownChanges(suite: SuiteVerdict, language = en): ShownChange[] {
  const { cases = [], others = [] } = Object.groupBy(withoutEchoes(suite.changes), ({ kind, name }) =>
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
    .map((label) => ({ ...label, kind: label.name === 'prompt' ? ('prompt' as const) : ('label' as const) }));
  const all = [
    ...[...others, ...labels].map((change) => showChange(change, language)),
    ...wholeCases(suite, cases, language),
  ];
  return [...new Map(all.map((change) => [JSON.stringify(change), change])).values()];
}

/** Which commits were compared, when the two sides come from different checkouts. */
export function commitsLine(
  { commits: { baseline, candidate } = {}, acrossCheckouts }: SuiteVerdict,
  { verdict, page } = en,
): string | undefined {
  if (!acrossCheckouts || !baseline || !candidate) return undefined;
  return verdict.changes.commits(page.commit(baseline), page.commit(candidate));
}
