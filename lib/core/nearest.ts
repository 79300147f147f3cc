import { distance } from 'fastest-levenshtein';

function plain(name: string): string {
  return name.slice(0, 200).toLowerCase().replace(/[_-]/g, '');
}

/** Letters left out cost less than wrong ones, so that max_tokens is nearer to max_output_tokens than to maxSteps. */
function remoteness(a: string, b: string): number {
  return distance(a, b) - 0.6 * Math.abs(a.length - b.length);
}

/** The second half of an "unknown name" message. */
export function suggest(name: string, known: Iterable<string>): string {
  const ranked = [...known].map((candidate) => ({ candidate, score: remoteness(plain(name), plain(candidate)) }));
  const [nearest] = ranked.sort((a, b) => a.score - b.score);
  return nearest ? `Did you mean "${nearest.candidate}"?` : '';
}
