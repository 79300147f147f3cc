// What the rating page is given, and the file that it saves.
import type { JsonObject } from '../core/json.ts';
import type { Step } from './transcript.ts';

export const RATING_KINDS = ['pass_fail', 'scale', 'pairwise'] as const;

export type RatingKind = (typeof RATING_KINDS)[number];

/** `first` and `second` are the answers as the page showed them. */
export type RaterGrade = 'pass' | 'fail' | 1 | 2 | 3 | 4 | 5 | 'first' | 'second' | 'tie';

export const GRADES: Record<RatingKind, readonly RaterGrade[]> = {
  pass_fail: ['pass', 'fail'],
  scale: [1, 2, 3, 4, 5],
  pairwise: ['first', 'second', 'tie'],
};

/** What was rated. The saved file repeats it, so that the import needs neither the page nor the run. */
export interface RatedAnswer {
  case_id: string;
  /** A fingerprint of the input, which shows whether the case was edited after the page was made. */
  asked: string;
  /** One answer, two in the order shown, or none when the case itself is rated. */
  answers: string[];
  /** The run that led to the answer, as Chat messages. */
  messages?: JsonObject[];
  /** The fields that a rater may correct, as they were shown. */
  expected: Record<string, string>;
}

/** What a rater did on one screen. */
export interface RaterMark {
  rating?: RaterGrade;
  comment?: string;
  corrections?: Record<string, string>;
  rated_at: string;
}

export interface RatingsFile {
  format: 'avalai-ratings';
  version: 1;
  page: string;
  kind: RatingKind;
  pass_mark?: number;
  /** The id is made by the browser, so two people with one name stay two. */
  rater: { id: string; name: string };
  ratings: (RatedAnswer & RaterMark)[];
}

export interface ExpectedField {
  name: string;
  /** The only values that the schema allows. */
  choices?: string[];
  /** The case cannot run until this is filled in. */
  needed?: boolean;
  isJson?: boolean;
}

export interface Screen {
  subject: RatedAnswer;
  input: { name: string; text: string }[];
  /** As data URLs. */
  images: string[];
  /** All that was said and called before the answer. */
  steps: Step[];
  /** The case's own criteria. */
  criteria: string[];
  fields: ExpectedField[];
}

/** It holds no judge's grade, no earlier rating and no name of a side, so none can sway a rater. */
export interface RatingSheet {
  page: string;
  dataset: string;
  kind: RatingKind;
  criteria: string[];
  anchors?: Record<string, string | undefined>;
  passMark?: number;
  screens: Screen[];
}
