import { distance } from 'fastest-levenshtein';

/** No real name is longer, and comparing two long texts takes quadratic time. */
const MAX_NAME = 200;
/** Enough to list every option of a provider, and still one readable line. */
const MAX_LISTED = 25;
/** A shorter start, such as "ma", fits too many names to point at one. */
const MIN_PREFIX = 3;
/** A letter left out counts for less than a wrong one, so max_tokens is nearer to max_output_tokens than to maxSteps. */
const OMISSION_DISCOUNT = 0.6;

export function nameWords(name: string): string[] {
  return name
    .slice(0, MAX_NAME)
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .split(/[\s_.-]+/)
    .filter(Boolean);
}

/** Without the dotted parts that both have: "item." or ".yaml" does not make two names alike. */
function distinctParts(a: string, b: string): [string, string] {
  const [first, second] = [a.split('.'), b.split('.')];
  const [restOfA, restOfB] = [
    first.filter((part) => !second.includes(part)),
    second.filter((part) => !first.includes(part)),
  ];
  return restOfA.length > 0 && restOfB.length > 0 ? [restOfA.join('.'), restOfB.join('.')] : [a, b];
}

/** One slip in four letters, or two letters that changed places. */
function isTypo(a: string, b: string): boolean {
  const slips = distance(a, b);
  const sorted = (text: string): string => [...text].sort().join('');
  return slips <= Math.max(a.length, b.length) / 4 || (slips === 2 && sorted(a) === sorted(b));
}

/** The start of the other, some of its words, or the same first and last word. */
function isShortFor(short: readonly string[], long: readonly string[]): boolean {
  const letters = short.join('');
  if (letters.length >= MIN_PREFIX && long.join('').startsWith(letters)) return true;
  if (short.length > 2 && short[0] === long[0] && short.at(-1) === long.at(-1)) return true;
  return short.length > 0 && short.every((word) => long.includes(word));
}

/** Infinity when the two are not alike at all. */
function remoteness(name: string, candidate: string): number {
  const [ours = [], theirs = []] = distinctParts(name, candidate).map(nameWords);
  const [a, b] = [ours.join(''), theirs.join('')];
  if (!isTypo(a, b) && !isShortFor(ours, theirs) && !isShortFor(theirs, ours)) return Infinity;
  return distance(a, b) - OMISSION_DISCOUNT * Math.abs(a.length - b.length);
}

/** `Did you mean "x"?`, or nothing when no name is really near. For a message that has a fix of its own. */
export function didYouMean(name: string, known: Iterable<string>): string {
  let [nearest, least] = ['', Infinity];
  for (const candidate of known) {
    const score = candidate === name ? Infinity : remoteness(name, candidate);
    if (score < least) [nearest, least] = [candidate, score];
  }
  return nearest && `Did you mean "${nearest}"?`;
}

/** The fix for an unknown name: the one that was probably meant, or else those that there are. */
export function suggest(name: string, known: Iterable<string>): string {
  const names = [...new Set(known)].filter((candidate) => candidate !== name);
  if (names.length === 0) return '';
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '';
  const listed = names.slice(0, MAX_LISTED).map((candidate) => candidate.slice(0, MAX_NAME));
  return didYouMean(name, names) || `Choose from: ${listed.join(', ')}${more}.`;
}
