/** Stands, in a text that was sent, for a turn of the case or for words that differ from trial to trial. */
export const VARIES = '{…}';

/** Puts `put` in the place of a sentence or a list item, or beside it. */
export interface TextSwap {
  find: string;
  put: string;
  beside?: 'before' | 'after';
}

/** In a request that has `from` there, sets it to `to`. Both are as a `SentRequest` has them, and absent for none. */
export interface PartSwap {
  kind: 'model' | 'tool' | 'parameter';
  name: string;
  from?: string;
  to?: string;
}

/**
 * A change to the requests of the system under test, made on their way out and with no change to its files. It never
 * reaches a judge or a simulated user.
 */
export interface Rewrite {
  texts?: readonly TextSwap[];
  parts?: readonly PartSwap[];
}

/** Sets the model of every request of a provider. */
export interface ModelRewrite {
  model: string;
}
