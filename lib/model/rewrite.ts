/**
 * A change to the requests of the system under test, made on their way out and with no change to its files. It never
 * reaches a judge or a simulated user.
 */
export interface Rewrite {
  model: string;
}
