// A rater's work, kept in the browser so that it survives a closed tab.
import type { RaterMark, RatingsFile } from '../../../model/rating.ts';
import { foldName } from '../../../text/names.ts';
import type { RatingData } from '../../rating/page-data.ts';

export type Rater = RatingsFile['rater'];
export type UndatedMark = Omit<RaterMark, 'rated_at'>;

interface Kept {
  /** By the screen's place. */
  marks: Record<number, RaterMark>;
  place: number;
  unsaved: boolean;
}

const RATERS = 'avalai-raters';
/** Who last said that they are at this browser. */
const PRESENT = 'avalai-present';

/** Each change reads the storage anew, so that two tabs do not overwrite each other. */
export class Work {
  /** False once the browser has refused to store anything. The work then lasts as long as the tab. */
  isKept = true;
  /** It is never stored, so whoever opens the page next is asked again. */
  rater?: Rater;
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

  #raters(): Rater[] {
    return this.#read(RATERS) ?? [];
  }

  #storageKey(rater: Rater | undefined): string {
    return `avalai-ratings ${this.#data.page} ${rater?.id}`;
  }

  #keptBy(rater: Rater | undefined): Kept {
    return this.#read(this.#storageKey(rater)) ?? { marks: {}, place: 0, unsaved: false };
  }

  /** Those who have used this browser, and work on this page that has no name. `rated` counts their ratings here. */
  known(): { rater: Rater; rated: number }[] {
    return this.#raters().flatMap((rater) => {
      const marks = Object.values(this.#keptBy(rater).marks);
      return rater.name.trim() || marks.length > 0 ? { rater, rated: marks.filter(({ rating }) => rating).length } : [];
    });
  }

  /** A new name gets an id of its own. It must not inherit another's ratings, or the two would seem to agree. */
  raterNamed(name: string): Rater {
    const raters = this.#raters();
    const known =
      raters.find((each) => each.name.trim() === name) ?? raters.find((each) => foldName(each.name) === foldName(name));
    const rater = known ?? { id: crypto.getRandomValues(new Uint32Array(2)).join('-'), name };
    if (!known) this.#write(RATERS, [...raters, rater]);
    return rater;
  }

  admit(rater: Rater | undefined): void {
    this.rater = rater;
    if (rater) this.#write(PRESENT, rater.id);
  }

  /** Whether another person has begun in another tab, and may well come to this one. */
  get isLeftBehind(): boolean {
    return this.rater !== undefined && this.#read(PRESENT) !== this.rater.id;
  }

  /** Whether closing the tab would lose anybody's work. */
  wouldBeLost(): boolean {
    return !this.isKept && this.#raters().some((rater) => this.#keptBy(rater).unsaved);
  }

  get kept(): Kept {
    return this.#keptBy(this.rater);
  }

  keep(change: Partial<Kept>): void {
    this.#write(this.#storageKey(this.rater), { ...this.kept, ...change });
  }

  /** The import takes a rater's latest word, so each is dated after the one before, whatever the clock says. */
  say(place: number, said: UndatedMark): void {
    const { marks } = this.kept;
    const time = Math.max(Date.now(), Date.parse(marks[place]?.rated_at ?? '') + 1 || 0);
    this.keep({ marks: { ...marks, [place]: { ...said, rated_at: new Date(time).toISOString() } }, unsaved: true });
  }

  file(rater: Rater): RatingsFile {
    const { page, kind, pass_mark, subjects } = this.#data;
    const { marks } = this.#keptBy(rater);
    const ratings = subjects.flatMap((subject, place) => (marks[place] ? { ...subject, ...marks[place] } : []));
    return { format: 'avalai-ratings', version: 1, page, kind, pass_mark, rater, ratings };
  }
}
