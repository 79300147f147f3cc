import type { Vote } from '../dataset/votes.ts';
import type { RatedAnswer } from '../model/rating.ts';

/** What a reviewer said about one case. A blank cell says nothing. */
export interface Said {
  where: string;
  id: string;
  version?: string;
  rating?: string;
  feedback?: string;
  /** The answer that was rated. */
  output?: string;
  /** The other answer, when a pair was rated. */
  baselineOutput?: string;
  cells: Record<string, string>;
  /** Who gave it on the rating page, and what they were shown. */
  page?: Pick<RatedAnswer, 'asked' | 'expected'> &
    Pick<Vote, 'rater' | 'rater_id' | 'rated_at' | 'sample' | 'pass_mark' | 'shown_first'>;
}

export interface Rating extends Said {
  /** The file's name, which stands for the rater of a queue. */
  file: string;
  /** The same from any folder, and for the queue as CSV and as a workbook. */
  fileId: string;
}
