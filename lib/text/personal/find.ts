import { calculationsIn, type TextRange } from '../calculations.ts';
import { type PersonalMatch, type Rule, STAND_IN } from './kinds.ts';
import { type Called, calledIn, LABELLED_NUMBERS, LABELLED_WORDS } from './labels.ts';
import { plainView } from './plain.ts';
import { NUMBER_SHAPES, WORD_SHAPES } from './shapes.ts';

/** Its last group often looks like a phone number, so a UUID is hidden before numbers are looked for. */
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const STAND_INS = new RegExp(STAND_IN, 'g');
/** Norway's, the shortest that any country has. */
const MIN_IBAN_LENGTH = 15;

export type Candidate = PersonalMatch & { called: Called };

/** The text with something else in place of each match. The matches are in order. */
export function replaced<Match extends TextRange>(
  text: string,
  matches: readonly Match[],
  standIn: (match: Match) => string,
): string {
  let [result, done] = ['', 0];
  for (const match of matches) {
    result += text.slice(done, match.start) + standIn(match);
    done = match.end;
  }
  return result + text.slice(done);
}

/** No rule matches this mark, so what has been found is not found again. */
const blank = ({ length }: { length: number }): string => '\0'.repeat(length);
const blankSpan = ({ start, end }: TextRange): string => blank({ length: end - start });

function* findMatches({ pattern, read, byChance }: Rule, text: string): Generator<Candidate> {
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    let written = match.groups?.value ?? match[0];
    const start = match.index + match[0].length - written.length;
    // An IBAN's length varies, so the match may have taken in the words after it.
    while (/^[a-z]{2}\d\d/i.test(written) && written.lastIndexOf(' ') > MIN_IBAN_LENGTH && !read(written, match))
      written = written.slice(0, written.lastIndexOf(' '));
    const span = { start, end: start + written.length };
    const found = read(written, match);
    // In "2024 4111 1111 1111 1111" the first four groups fail the check, so the search goes on from inside them.
    pattern.lastIndex = found ? span.end : match.index + 1;
    if (found) yield { ...found, ...span, called: byChance ? calledIn(text, span) : 'personal' };
  }
}

/** All that has the form or the label of personal data, in the order in which it stands. */
export function findCandidates(text: string): Candidate[] {
  if (/^data:[\w/+.-]+;base64,[\w+/=\r\n-]*$/.test(text)) return [];
  const { plain, locate } = plainView(text);
  let rest = plain.replace(STAND_INS, blank);
  const matches: Candidate[] = [];
  const apply = (rules: readonly Rule[]): void => {
    for (const rule of rules) {
      const found = [...findMatches(rule, rest)];
      rest = replaced(rest, found, blankSpan);
      for (const match of found) matches.push({ ...match, ...locate(match) });
    }
  };
  apply(WORD_SHAPES);
  if (/\d/.test(rest)) {
    rest = replaced(rest, calculationsIn(rest), blankSpan).replace(UUID, blank);
    apply([...NUMBER_SHAPES, ...LABELLED_NUMBERS]);
  }
  apply(LABELLED_WORDS);
  return matches.sort((a, b) => a.start - b.start);
}

/** Tells personal data from order numbers and the like. What is called one in one place is one where it stands bare. */
export function personalAmong(all: readonly Candidate[]): (candidate: Candidate) => boolean {
  const references = new Set(all.filter(({ called }) => called === 'reference').map(({ value }) => value));
  return ({ called, value }) => called === 'personal' || !references.has(value);
}

/** Personal data and secrets in any of the three digit scripts, in the order in which they stand. */
export function findPersonalData(text: string): PersonalMatch[] {
  const candidates = findCandidates(text);
  return candidates.filter(personalAmong(candidates));
}
