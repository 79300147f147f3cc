import { closest } from 'fastest-levenshtein';

/** The second half of an "unknown name" message. */
export function suggest(name: string, known: Iterable<string>): string {
  const names = [...known];
  return names.length === 0 ? '' : `Did you mean "${closest(name.slice(0, 200), names)}"?`;
}
