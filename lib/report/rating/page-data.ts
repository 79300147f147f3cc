// What the rating page's script is given.
import type { RatedAnswer, RatingsFile } from '../../model/rating.ts';
import type { rating } from '../languages/en/rating.ts';

export interface RatingData extends Pick<RatingsFile, 'page' | 'kind' | 'pass_mark'> {
  /** One for each screen. */
  subjects: RatedAnswer[];
  words: typeof rating.script;
}
