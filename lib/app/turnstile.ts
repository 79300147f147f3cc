import { activeMeter } from '../gateway/meter.ts';

interface Waiter {
  /** Asked when its turn comes, because what is known of the service changes while it waits. */
  needsToBeAlone(): boolean;
  enter(): void;
}

/** Lets trials in, in order: together, or one alone. */
export class Turnstile {
  readonly #queue: Waiter[] = [];
  #inside = 0;
  #isLocked = false;

  async pass<T>(needsToBeAlone: () => boolean, work: () => Promise<T>): Promise<T> {
    const { promise, resolve: enter } = Promise.withResolvers<void>();
    this.#queue.push({ needsToBeAlone, enter });
    this.#admit();
    await activeMeter().waitFor(() => promise);
    try {
      return await work();
    } finally {
      this.#inside--;
      this.#isLocked = false;
      this.#admit();
    }
  }

  #admit(): void {
    for (let next = this.#queue[0]; next && !this.#isLocked; next = this.#queue[0]) {
      const alone = next.needsToBeAlone();
      if (alone && this.#inside > 0) return;
      this.#queue.shift();
      this.#inside++;
      this.#isLocked = alone;
      next.enter();
    }
  }
}
