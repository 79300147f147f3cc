// The rules in what a suite's cases sent: the sentences and list items that do not differ from case to case.
import type { MarkedPrompt } from '../model/coverage.ts';
import { VARIES } from '../model/rewrite.ts';
import { splitPieces, type TextPiece } from '../text/pieces.ts';
import { type Seen, withoutValues } from './edits.ts';

export interface SeenCase {
  trials: readonly Seen[];
  /** The texts of its variables, longest first. */
  values: readonly string[];
}

export interface Rules {
  texts: string[];
  /** For each case, those that it sent. */
  byCase: string[][];
  prompts: MarkedPrompt[];
}

interface SentText {
  text: string;
  pieces: TextPiece[];
  /** It is a turn of the user's, of which only the template is the suite's. */
  isTurn: boolean;
}

/** A shorter value may be a word of a rule by chance, as a label is. */
const SHORTEST_QUOTE = 12;

function sentTexts({ trials, values }: SeenCase): SentText[] {
  const quotes = values.filter(({ length }) => length >= SHORTEST_QUOTE);
  const read = (texts: readonly string[], isTurn: boolean): SentText[] =>
    [...new Set(texts)].map((sent) => {
      // A turn that is all the case's own stays out, however short it is.
      const text = withoutValues(sent, isTurn && values.includes(sent.trim()) ? values : quotes);
      return { text, pieces: splitPieces(text), isTurn };
    });
  return [
    ...read(
      trials.flatMap(({ requests }) => requests.map(({ instructions }) => instructions)),
      false,
    ),
    ...read(
      trials.flatMap(({ prompt }) => prompt),
      true,
    ),
  ];
}

function markPrompt(
  { text, pieces }: SentText,
  rules: ReadonlyMap<string, number>,
  isSteady: (piece: TextPiece) => boolean,
): MarkedPrompt {
  const runs: MarkedPrompt = [];
  let read = 0;
  for (const piece of pieces) {
    const own = rules.has(piece.text) || isSteady(piece) ? piece.text : VARIES;
    // What differs from case to case may be a customer's, and is not shown.
    if (own !== VARIES || runs.at(-1)?.text !== VARIES)
      runs.push({ text: text.slice(read, piece.start) }, { text: own, rule: rules.get(piece.text) });
    read = piece.end;
  }
  return runs;
}

/** `findFile` gives the project's file that holds a text whole, if one does. */
export function readRules(cases: readonly SeenCase[], findFile: (text: string) => string | undefined): Rules {
  const sent = cases.map(sentTexts);
  const owned = sent.map((texts) => new Set(texts.flatMap(({ pieces }) => pieces.map(({ text }) => text))));
  const isInAll = ({ text }: TextPiece): boolean => cases.length > 1 && owned.every((own) => own.has(text));
  const files = new Map<string, string | undefined>();
  const fileHolding = ({ text }: TextPiece): string | undefined =>
    (files.has(text) ? files : files.set(text, findFile(text))).get(text);

  const rulesIn = ({ pieces, isTurn }: SentText): string[] => {
    const fixed = pieces.filter(({ text, isHeading }) => !isHeading && !text.includes(VARIES) && /\p{L}/u.test(text));
    const shared = fixed.filter((piece) => isInAll(piece) && (!isTurn || fileHolding(piece)));
    // A prompt that only some cases reach has rules too. A document that was fetched into a prompt is in another file.
    const homes = new Set(shared.map(fileHolding));
    const isOwn = (piece: TextPiece): boolean =>
      fileHolding(piece) !== undefined &&
      (shared.length > 0 ? homes.has(fileHolding(piece)) : !isTurn || cases.length === 1);
    const isSteady = (piece: TextPiece): boolean =>
      cases.length === 1 && !isTurn && !fixed.some(fileHolding) && !/\d/.test(piece.text);
    return fixed.filter((piece) => shared.includes(piece) || isOwn(piece) || isSteady(piece)).map(({ text }) => text);
  };
  const found = sent.map((texts) => texts.map((each) => ({ ...each, rules: rulesIn(each) })));
  const texts = [...new Set(found.flat().flatMap(({ rules }) => rules))];
  const places = new Map(texts.map((text, place) => [text, place]));
  const distinct = [
    ...new Map(
      found
        .flat()
        .toReversed()
        .map((each) => [each.rules.join('\n'), each]),
    ).values(),
  ].sort((a, b) => (places.get(a.rules[0] ?? '') ?? 0) - (places.get(b.rules[0] ?? '') ?? 0));
  const isPartOfAnother = (own: (typeof distinct)[number]): boolean =>
    distinct.some(
      (other) => other.rules.length > own.rules.length && own.rules.every((rule) => other.rules.includes(rule)),
    );
  return {
    texts,
    byCase: found.map((own) => [...new Set(own.flatMap(({ rules }) => rules))]),
    prompts: distinct
      .filter((each) => each.rules.length > 0 && !isPartOfAnother(each))
      .map((each) =>
        markPrompt(each, places, (piece) => isInAll(piece) || (piece.isHeading && fileHolding(piece) !== undefined)),
      ),
  };
}
