// A rater's work, kept in the browser so that it survives a closed tab.
import type { RaterMark, RatingsFile } from '../../../model/rating.ts';
import type { RatingData } from '../rating-data.ts';

type Rater = RatingsFile['rater'];
export type Said = Omit<RaterMark, 'rated_at'>;

interface Kept {
  /** By the screen's place. */
  marks: Record<number, RaterMark>;
  place: number;
  unsaved: boolean;
}

const RATERS = 'avalai-raters';

function newRater(name: string): Rater {
  return { id: crypto.getRandomValues(new Uint32Array(2)).join('-'), name };
}

/** Each change reads the storage anew, so that two tabs do not overwrite each other. */
export class Work {
  /** False once the browser has refused to store anything. The work then lasts as long as the tab. */
  isKept = true;
  readonly #data: RatingData;
  readonly #memory = new Map<string, string>();

  constructor(data: RatingData) {
    this.#data = data;
    this.#write(RATERS, this.#raters());
  }

  #read<Value>(key: string): Value | undefined {
    let text = this.#memory.get(key);
    try {
      if (this.isKept) text = localStorage.getItem(key) ?? text;
    } catch {
      this.isKept = false;
    }
    if (text === undefined) return undefined;
    this.#memory.set(key, text);
    return JSON.parse(text);
  }

  #write(key: string, value: unknown): void {
    this.#memory.set(key, JSON.stringify(value));
    try {
      localStorage.setItem(key, JSON.stringify(value));
    } catch {
      this.isKept = false;
    }
  }

  /** Those who have used this browser, the present one first. */
  #raters(): [Rater, ...Rater[]] {
    return this.#read(RATERS) ?? [newRater('')];
  }

  get #key(): string {
    return `avalai-ratings ${this.#data.page} ${this.rater.id}`;
  }

  get rater(): Rater {
    return this.#raters()[0];
  }

  get kept(): Kept {
    return this.#read(this.#key) ?? { marks: {}, place: 0, unsaved: false };
  }

  keep(change: Partial<Kept>): void {
    this.#write(this.#key, { ...this.kept, ...change });
  }

  rename(name: string): void {
    const [rater, ...others] = this.#raters();
    this.#write(RATERS, [{ ...rater, name }, ...others]);
  }

  /** Another person must neither see nor inherit these ratings, or the two would seem to agree. */
  handTo(name: string): void {
    const raters = this.#raters();
    const next = raters.find((each) => each.name.trim() === name) ?? newRater(name);
    this.#write(RATERS, [next, ...raters.filter((each) => each !== next)]);
  }

  /** The import takes a rater's latest word, so each is dated after the one before, whatever the clock says. */
  say(place: number, said: Said): void {
    const { marks } = this.kept;
    const time = Math.max(Date.now(), Date.parse(marks[place]?.rated_at ?? '') + 1 || 0);
    this.keep({ marks: { ...marks, [place]: { ...said, rated_at: new Date(time).toISOString() } }, unsaved: true });
  }

  file(): RatingsFile {
    const { page, kind, pass_mark, subjects } = this.#data;
    const { marks } = this.kept;
    const ratings = subjects.flatMap((subject, place) => (marks[place] ? { ...subject, ...marks[place] } : []));
    return { format: 'avalai-ratings', version: 1, page, kind, pass_mark, rater: this.rater, ratings };
  }
}
