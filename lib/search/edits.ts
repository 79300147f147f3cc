// The edits between what two sides sent for one case, each with the rewrite that undoes it.
import { diffArrays } from 'diff';
import { template } from '../gate/changes/steady-edits.ts';
import type { Edit } from '../model/cause.ts';
import { type PartSwap, type Rewrite, type TextSwap, VARIES } from '../model/rewrite.ts';
import type { SentRequest } from '../model/sent.ts';
import { splitPieces, type TextPiece } from '../text/pieces.ts';

/** Two sentences that share so many of their words are one sentence, reworded. */
const ALIKE = 0.4;
/** A program asks for these to suit itself, or they differ in every trial. */
const NO_EDIT = /^(stream|stream_options|seed|user|metadata)$/;

/** What one trial sent. */
export interface Seen {
  requests: readonly SentRequest[];
  /** The case's prompt, a text for each message, apart from its instructions. */
  prompt: readonly string[];
}

export interface Undoable {
  /** The same for one edit in every case. */
  key: string;
  edit: Edit;
  undo: Rewrite;
}

/** The prompts of a case's trials, with `VARIES` for the words that differ among them. A program may have several. */
export function steadyPrompts(trials: readonly Seen[]): string[] {
  const lists = trials.map(({ requests, prompt }) =>
    [...new Set([...requests.map(({ instructions }) => instructions), ...prompt])].filter(Boolean),
  );
  const [usual = []] = [...Map.groupBy(lists, ({ length }) => length).values()].sort((a, b) => b.length - a.length);
  return (usual[0] ?? []).map((_, place) => template(usual.map((texts) => texts[place] ?? '')));
}

/** With `VARIES` for each of the case's own values. */
export function withoutValues(text: string, values: readonly string[]): string {
  const whole = (value: string): RegExp =>
    new RegExp(`(?<![\\p{L}\\p{N}])${value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\p{L}\\p{N}])`, 'gu');
  return values.reduce((rest, value) => (rest.includes(value) ? rest.replace(whole(value), VARIES) : rest), text);
}

function likeness(a: TextPiece, b: TextPiece): number {
  const [first, second] = [new Set(a.text.split(/\s+/)), new Set(b.text.split(/\s+/))];
  return [...first].filter((word) => second.has(word)).length / Math.max(first.size, second.size);
}

/** For each added piece, the removed one that it rewords, if there is one. */
function pairPieces(removed: readonly TextPiece[], added: readonly TextPiece[]): (TextPiece | undefined)[] {
  const free = new Set(removed);
  const partners = added.map((piece) => {
    const [best] = [...free]
      .filter((old) => likeness(old, piece) >= ALIKE)
      .sort((a, b) => likeness(b, piece) - likeness(a, piece));
    if (best) free.delete(best);
    return best;
  });
  const rest = [...free];
  return rest.length === partners.filter((old) => !old).length ? partners.map((old) => old ?? rest.shift()) : partners;
}

const hasWords = (text: string): boolean => text.replaceAll(VARIES, '').trim() !== '';
const countVaries = (text: string): number => text.split(VARIES).length;

/** The swaps that turn `after` back into `before`. */
export function textSwaps(
  before: readonly TextPiece[],
  after: readonly TextPiece[],
  turn: string,
): { before?: string; after?: string; swap: TextSwap }[] {
  const same = (a: TextPiece, b: TextPiece): boolean => a.text.replace(/\s+/g, ' ') === b.text.replace(/\s+/g, ' ');
  const parts = diffArrays([...before], [...after], { comparator: same });
  let place = 0;
  return parts.flatMap(({ added, removed, value }, index) => {
    const start = place;
    if (!removed) place += value.length;
    if (!removed && (!added || parts[index - 1]?.removed)) return [];
    const [gone, come] = removed
      ? [value, parts[index + 1]?.added ? (parts[index + 1]?.value ?? []) : []]
      : [[], value];
    const partners = pairPieces(gone, come);
    const replaced = come.map(({ text: find }, at) => {
      const old = partners[at]?.text ?? '';
      // The baseline quoted the case where the candidate does not.
      const put = countVaries(old) > countVaries(find) ? old.replaceAll(VARIES, () => turn) : old;
      return { before: old || undefined, after: find, swap: { find, put } };
    });
    const lastBefore = after.slice(0, start).findLast(({ text }) => hasWords(text));
    const next = after.slice(start).find(({ text }) => hasWords(text));
    const restored = gone
      .filter((piece) => !partners.includes(piece))
      .flatMap((piece) => {
        const { text, opening } = piece;
        const reworded = gone
          .slice(0, gone.indexOf(piece))
          .findLast((each) => partners.includes(each) && hasWords(each.text));
        const anchor = reworded ? come[partners.indexOf(reworded)] : lastBefore;
        const put = (opening ?? '') + text.replaceAll(VARIES, () => turn);
        // The first piece of a prompt has no piece of its own prompt before it.
        if (anchor && (before.find((each) => each.text === text)?.start !== 0 || !next))
          return {
            before: text,
            swap: { find: anchor.text, put: (opening === undefined ? ' ' : '\n') + put, beside: 'after' as const },
          };
        return next ? { before: text, swap: { find: next.text, put: `${put}\n`, beside: 'before' as const } } : [];
      });
    return [...restored, ...replaced].filter(({ swap }) => hasWords(swap.find));
  });
}

/** A part that every trial of one side sent in one way, and no trial of the other side did. */
function partSwaps(before: readonly Seen[], after: readonly Seen[]): PartSwap[] {
  const all = [...before, ...after].flatMap(({ requests }) => requests);
  const named = (
    kind: PartSwap['kind'],
    field: 'tools' | 'parameters',
  ): [PartSwap['kind'], string, (sent: SentRequest) => string | undefined][] =>
    [...new Set(all.flatMap((sent) => Object.keys(sent[field])))].map((name) => [
      kind,
      name,
      (sent) => sent[field][name],
    ]);
  const parts = [
    ['model', 'model', (sent: SentRequest) => sent.model] as const,
    ...named('tool', 'tools'),
    ...named('parameter', 'parameters').filter(([, name]) => !NO_EDIT.test(name)),
  ];
  return parts.flatMap(([kind, name, read]) => {
    const ownValues = (own: readonly Seen[], other: readonly Seen[]): (string | undefined)[] => {
      const theirs = new Set(other.flatMap(({ requests }) => requests.map(read)));
      const values = new Set(own.flatMap(({ requests }) => requests.map(read)));
      return [...values].filter(
        (value) => !theirs.has(value) && own.every(({ requests }) => requests.some((sent) => read(sent) === value)),
      );
    };
    const [old, now] = [ownValues(before, after), ownValues(after, before)];
    return old.length === 1 && now.length === 1 ? { kind, name, from: now[0], to: old[0] } : [];
  });
}

/** `values` are the texts of the case's variables, longest first. The edits are in the order of the request. */
export function listEdits(before: readonly Seen[], after: readonly Seen[], values: readonly string[]): Undoable[] {
  if (before.length === 0 || after.length === 0) return [];
  const [old = [], now = []] = [before, after].map((side) => steadyPrompts(side).flatMap(splitPieces));
  const ofText = textSwaps(old, now, after[0]?.prompt.at(-1) ?? '').map(({ swap, ...texts }): Undoable => {
    const [from, to] = [texts.before, texts.after].map((text) => text && withoutValues(text, values));
    // A value of the case may be a word of the prompt by chance, so the text is shown as it was sent.
    return {
      key: JSON.stringify([from, to]),
      edit: { kind: 'instruction', name: 'instruction', ...texts },
      undo: { texts: [swap] },
    };
  });
  const ofParts = partSwaps(before, after).map((swap): Undoable => {
    const { kind, name, from, to } = swap;
    return { key: `${kind} ${name}`, edit: { kind, name, before: to, after: from }, undo: { parts: [swap] } };
  });
  return [...new Map([...ofText, ...ofParts].map((each) => [each.key, each])).values()];
}
