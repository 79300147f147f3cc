// Tells an edit of a text from the parts of it that differ from trial to trial, such as a date or an id.
import { type ArrayChange, diffArrays } from 'diff';

/** Stands for the words that one side did not send the same each time. */
const VARIES = '{…} ';
/** A diff takes time in proportion to this. Texts that differ in more words are compared line by line. */
const MAX_EDITS = 300;
/** More trials of a case show nothing more about which of its words vary. */
const MAX_TEXTS = 4;

/** What one case sent in one place, in each trial of each side. A trial that sent nothing there has the empty text. */
export interface Samples {
  before: readonly string[];
  after: readonly string[];
}

interface Hunk {
  removed: string;
  added: string;
  /** The words on both sides of it. */
  place: string;
}

/** A text as runs of words that both sides share, and the hunks between them. */
type Piece = string | Hunk;

function splitWords(text: string): string[] {
  return text.match(/^\s+|\S+\s*/g) ?? [];
}

function diffWords(before: string, after: string): Piece[] {
  const comparator = (a: string, b: string): boolean => a.trimEnd() === b.trimEnd();
  const diffBy = (split: (text: string) => string[]): ArrayChange<string>[] | undefined =>
    diffArrays(split(before), split(after), { comparator, maxEditLength: MAX_EDITS });
  const parts = diffBy(splitWords) ?? diffBy((text) => text.split(/(?<=\n)/));
  if (!parts) return [{ removed: before, added: after, place: '' }];
  const pieces: Piece[] = [];
  for (const { added, removed, value } of parts) {
    const last = pieces.at(-1);
    const words = value.join('');
    if (!added && !removed) {
      if (typeof last === 'object') last.place += value[0]?.trim();
      pieces.push(words);
      continue;
    }
    const hunk =
      typeof last === 'object' ? last : { removed: '', added: '', place: `${splitWords(last ?? '').at(-1)} ` };
    if (hunk !== last) pieces.push(hunk);
    hunk[added ? 'added' : 'removed'] += words;
  }
  return pieces;
}

/** The words that all of these texts have. */
export function template(texts: readonly string[]): string {
  return [...new Set(texts)].slice(0, MAX_TEXTS).reduce((shared, text) =>
    diffWords(shared, text)
      .map((piece) =>
        typeof piece === 'string' ? piece : VARIES.trim() + (/\s+$/.exec(piece.removed || piece.added) ?? ''),
      )
      .join(''),
  );
}

function hasFixedWords(words: string): boolean {
  return words.replaceAll(VARIES.trim(), '').trim() !== '';
}

/** Where one side has only what varies, the other side's words are just one of its values. */
function couldBeEdit({ removed, added }: Hunk): boolean {
  return [removed, added].every((words) => words === '' || hasFixedWords(words));
}

function hunksIn(pieces: readonly Piece[]): Hunk[] {
  return pieces.filter((piece) => typeof piece === 'object');
}

function hunkKey({ removed, added }: Hunk): string {
  return JSON.stringify([removed.trim(), added.trim()]);
}

function isSwap(piece: Piece): piece is Hunk {
  return typeof piece === 'object' && piece.removed !== '' && piece.added !== '';
}

/**
 * The repeats of one case may all start in one second, so a clock shows only in how the cases differ. Where they swap
 * different words at one place, only what all of them share there is compared.
 */
function withoutCaseValues(cases: readonly Piece[][]): Piece[][] {
  const swaps = cases.flatMap((pieces, index) => pieces.filter(isSwap).map((hunk) => ({ hunk, index })));
  const shared = new Map<string, Piece[]>();
  for (const [place, found] of Map.groupBy(swaps, ({ hunk }) => hunk.place)) {
    const byCase = [...Map.groupBy(found, ({ index }) => index).values()];
    if (new Set(byCase.map((own) => own.map(({ hunk }) => hunkKey(hunk)).join())).size === 1) continue;
    const words = (side: 'removed' | 'added'): string => template(found.map(({ hunk }) => hunk[side]));
    shared.set(place, diffWords(words('removed'), words('added')));
  }
  return cases.map((pieces) => pieces.flatMap((piece) => (isSwap(piece) && shared.get(piece.place)) || piece));
}

/**
 * The edits that these cases show, each as one case's text before and after. `isAlone` says that no other case ran, and
 * so none could show that a difference is more than chance.
 */
export function steadyEdits(cases: readonly Samples[], isAlone: boolean): { before: string; after: string }[] {
  const diffs = new Map<string, Piece[]>();
  const perCase = cases.map(({ before, after }) => {
    const key = JSON.stringify([new Set(before), new Set(after)].map((texts) => [...texts]));
    const pieces = diffs.get(key) ?? diffWords(template(before), template(after));
    diffs.set(key, pieces);
    return pieces;
  });
  const compared = withoutCaseValues(perCase);
  const all = compared.flatMap((pieces, index) => hunksIn(pieces).map((hunk) => ({ hunk, index })));
  const casesIn = (found: typeof all = []): number => new Set(found.map(({ index }) => index)).size;
  // Words that are added or deleted may hold a name, which differs from case to case.
  const identify = (hunk: Hunk): string =>
    hunk.removed && hunk.added ? hunkKey(hunk) : `${hunk.place} ${splitWords(hunk.removed || hunk.added)[0]}`;
  const byIdentity = Map.groupBy(all, ({ hunk }) => identify(hunk));

  const shown = new Set<string>();
  return compared.flatMap((pieces, index) => {
    const { before, after } = cases[index] as Samples;
    const isRepeated = isAlone || (before.length > 1 && after.length > 1);
    const isEdit = (hunk: Hunk): boolean =>
      couldBeEdit(hunk) && (isRepeated || casesIn(byIdentity.get(identify(hunk))) > 1);
    const edits = hunksIn(pieces).filter(isEdit);
    if (edits.every((hunk) => shown.has(identify(hunk)))) return [];
    for (const hunk of edits) shown.add(identify(hunk));
    const text = (side: 'removed' | 'added'): string =>
      pieces
        .map((piece) => (typeof piece === 'string' ? piece : edits.includes(piece) ? piece[side] : VARIES))
        .join('');
    return { before: text('removed').trim(), after: text('added').trim() };
  });
}
