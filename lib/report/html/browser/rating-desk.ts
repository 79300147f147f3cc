// The rating page: one screen at a time, with its buttons and keys.
import type { RaterGrade } from '../../../model/rating.ts';
import type { RatingData } from '../../rating/page-data.ts';
import { byId, filledIn } from './dom.ts';
import { askWhoRates } from './rating-door.ts';
import { type UndatedMark, Work } from './rating-work.ts';

type Field = HTMLTextAreaElement | HTMLSelectElement;

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function readGrade(button: HTMLElement): RaterGrade {
  return JSON.parse(button.dataset.grade ?? '');
}

export class RatingDesk {
  readonly #data: RatingData;
  readonly #work: Work;
  readonly #screens = [...document.querySelectorAll('template')];
  readonly #buttons = [...document.querySelectorAll<HTMLElement>('[data-grade]')];
  #undoable: { place: number; said: UndatedMark }[] = [];
  #place = 0;
  /** The box that is being typed in. All that is typed there at one go is one step to undo. */
  #typing?: EventTarget | null;

  constructor(data: RatingData) {
    this.#data = data;
    this.#work = new Work(data);
  }

  #fields(): Field[] {
    return [...byId('screen').querySelectorAll<Field>('[data-field]')];
  }

  #expected({ dataset }: Field): string {
    return this.#data.subjects[this.#place]?.expected[dataset.field ?? ''] ?? '';
  }

  #problem(field: Field): string {
    const { needed, notJson } = this.#data.words;
    if (field.value.trim() === '') return field.required ? needed : '';
    return 'json' in field.dataset && !isJson(field.value) ? notJson : '';
  }

  #refresh(status?: string): void {
    const { words, subjects } = this.#data;
    const { marks, unsaved } = this.#work.kept;
    const [rated, all] = [Object.values(marks).filter(({ rating }) => rating).length, subjects.length];
    for (const button of this.#buttons) button.ariaPressed = String(readGrade(button) === marks[this.#place]?.rating);
    for (const field of this.#fields()) field.parentElement?.nextElementSibling?.replaceChildren(this.#problem(field));
    Object.assign(byId('bar'), { max: all, value: rated });
    byId('progress').textContent = filledIn(words.progress, { rated, all });
    byId('status').textContent = status ?? (unsaved ? (rated === all ? words.finished : words.unsaved) : '');
    byId<HTMLButtonElement>('previous').disabled = this.#place === 0;
    byId<HTMLButtonElement>('next').disabled = this.#place === all - 1;
    byId<HTMLButtonElement>('undo').disabled = this.#undoable.length === 0;
    byId<HTMLButtonElement>('save').disabled = Object.keys(marks).length === 0;
    this.#warnOfStorage();
  }

  #warnOfStorage(): void {
    byId('trouble').hidden = this.#work.isKept;
    byId('trouble').firstElementChild?.replaceChildren(this.#data.words.noStorage);
  }

  #draw(): void {
    const screen = this.#screens[this.#place] as HTMLTemplateElement;
    const { comment = '', corrections = {} } = this.#work.kept.marks[this.#place] ?? {};
    byId('screen').replaceChildren(screen.content.cloneNode(true));
    byId('question').textContent = screen.dataset.question ?? '';
    byId('place').textContent = filledIn(this.#data.words.place, { place: this.#place + 1, all: this.#screens.length });
    for (const field of this.#fields()) field.value = corrections[field.dataset.field ?? ''] ?? this.#expected(field);
    (byId('screen').querySelector('[data-comment]') as Field).value = comment;
    this.#refresh();
  }

  #show(place: number): void {
    if (!this.#screens[place]) return;
    this.#place = place;
    this.#work.keep({ place });
    this.#draw();
    byId('place').focus();
    byId('place').scrollIntoView();
  }

  #say(change: UndatedMark, isNewStep = true): void {
    const said = this.#work.kept.marks[this.#place] ?? {};
    if (isNewStep) this.#undoable.push({ place: this.#place, said });
    this.#work.say(this.#place, { ...said, ...change });
    this.#refresh();
  }

  #rate(rating: RaterGrade): void {
    this.#say({ rating });
    this.#typing = undefined;
    const faulty = this.#fields().find((field) => this.#problem(field));
    const { marks } = this.#work.kept;
    const open = [...this.#screens.keys()].filter((place) => !marks[place]?.rating);
    if (faulty) faulty.focus();
    else this.#show(open.find((place) => place > this.#place) ?? open[0] ?? -1);
  }

  #type(box: Field): void {
    // A text box changes line ends, which is no correction. Nor is an emptied box.
    const changed = this.#fields().filter(
      (field) => field.value.trim() && field.value !== this.#expected(field).replace(/\r\n?/g, '\n'),
    );
    const corrections = Object.fromEntries(changed.map(({ dataset, value }) => [dataset.field, value]));
    this.#say('comment' in box.dataset ? { comment: box.value } : { corrections }, this.#typing !== box);
    this.#typing = box;
  }

  #undo(): void {
    const last = this.#undoable.pop();
    if (!last) return;
    this.#work.say(last.place, last.said);
    this.#show(last.place);
    this.#refresh(this.#data.words.undone);
  }

  #save(): void {
    if (!this.#work.rater) return;
    const file = this.#work.file(this.#work.rater);
    const href = URL.createObjectURL(new Blob([JSON.stringify(file, null, 2)], { type: 'application/json' }));
    const who = file.rater.name.trim().replace(/[^\p{L}\p{N}]+/gu, '-') || file.rater.id.slice(0, 4);
    Object.assign(document.createElement('a'), {
      href,
      download: `ratings-${who}-${file.page.slice(0, 6)}.json`,
    }).click();
    this.#work.keep({ unsaved: false });
    this.#refresh(this.#data.words.saved);
  }

  #handOver(): void {
    this.#undoable = [];
    askWhoRates(this.#work, this.#data, () => {
      this.#place = this.#work.kept.place;
      this.#draw();
      byId('place').focus({ preventScroll: true });
    });
    this.#warnOfStorage();
  }

  /** Keys are known by their place, so that they work on a Persian or an Arabic keyboard too. */
  #press(event: KeyboardEvent): void {
    const { code, repeat, altKey, ctrlKey, metaKey } = event;
    if (!this.#work.rater) return;
    if ((event.target as Element).matches('input, textarea, select')) {
      if (code === 'Escape') byId('place').focus({ preventScroll: true });
      return;
    }
    if (repeat || altKey || ((ctrlKey || metaKey) && code !== 'KeyZ')) return;
    const forward = document.dir === 'rtl' ? -1 : 1;
    // With Num Lock off, the number pad's keys are arrows.
    const button = event.key.length === 1 && this.#buttons[Number(/^(?:Digit|Numpad)(\d)$/.exec(code)?.[1]) - 1];
    if (button) this.#rate(readGrade(button));
    else if (code === 'KeyZ') this.#undo();
    else if (code === 'ArrowRight') this.#show(this.#place + forward);
    else if (code === 'ArrowLeft') this.#show(this.#place - forward);
    else return;
    event.preventDefault();
  }

  start(): void {
    const clicks = {
      previous: () => this.#show(this.#place - 1),
      next: () => this.#show(this.#place + 1),
      undo: () => this.#undo(),
      save: () => this.#save(),
      another: () => this.#handOver(),
    };
    for (const [id, act] of Object.entries(clicks)) byId(id).addEventListener('click', act);
    // The second click of a double click would rate the next answer unseen.
    for (const button of this.#buttons)
      button.addEventListener('click', ({ detail }) => detail < 2 && this.#rate(readGrade(button)));
    byId('screen').addEventListener('input', ({ target }) => this.#type(target as Field));
    addEventListener('keydown', (event) => this.#press(event));
    addEventListener('storage', () => {
      // What was said here may have been changed there, and an undo would put the older word back.
      this.#undoable = [];
      if (this.#work.isLeftBehind) this.#handOver();
      else if (this.#work.rater) this.#draw();
    });
    // The Back button may bring the page back as it was left.
    addEventListener('pageshow', ({ persisted }) => persisted && this.#handOver());
    addEventListener('beforeunload', (event) => this.#work.wouldBeLost() && event.preventDefault());
    this.#handOver();
  }
}
