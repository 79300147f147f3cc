// Asks who is rating. On a shared computer, nobody may see or change work before they have said that it is theirs.
import { foldName } from '../../../text/names.ts';
import type { RatingData } from '../../rating/page-data.ts';
import { byId, filledIn } from './dom.ts';
import type { Rater, Work } from './rating-work.ts';

function element(tag: string, text: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** Hides the work until a name is typed or chosen. */
export function askWhoRates(work: Work, { words, subjects }: RatingData, onAnswer: () => void): void {
  const name = byId<HTMLInputElement>('name');
  const admit = (rater: Rater | undefined): void => {
    work.admit(rater);
    byId('door').hidden = rater !== undefined;
    for (const id of ['desk', 'rater']) byId(id).hidden = rater === undefined;
    byId('who').textContent = rater ? rater.name.trim() || words.unnamed : '';
    if (rater) onAnswer();
  };
  const buttons = work.known().map(({ rater, rated }) => {
    const button = Object.assign(document.createElement('button'), { type: 'button', onclick: () => admit(rater) });
    const progress = filledIn(words.progress, { rated, all: subjects.length });
    button.append(element('bdi', rater.name.trim() || words.unnamed), ' ', element('small', progress));
    return button;
  });
  byId('names').replaceChildren(...buttons);
  byId('known').hidden = buttons.length === 0;
  byId('door').onsubmit = (event) => {
    event.preventDefault();
    if (foldName(name.value)) admit(work.raterNamed(name.value.trim()));
    else name.focus();
  };
  admit(undefined);
  byId('screen').replaceChildren();
  name.value = '';
  name.focus();
}
