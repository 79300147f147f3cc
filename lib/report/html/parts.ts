// The parts that pages are made of.
import { detectDirection } from '../../text/language.ts';
import type { Language } from '../languages/index.ts';
import { type Html, type HtmlContent, html } from './html.ts';

/** A table with more columns than this does not fit a phone, so there each row becomes a short list. */
const MOST_NARROW_COLUMNS = 3;

export function section(heading: HtmlContent, ...body: HtmlContent[]): Html {
  return html`<section><h2>${heading}</h2>${body}</section>`;
}

export function bullets(items: readonly HtmlContent[]): HtmlContent {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function notes(sentences: readonly string[], { page }: Language): HtmlContent {
  return sentences.length > 0 && section(page.notes, bullets(sentences));
}

/** For what a reader must not miss, such as that the answers are simulated. */
export function warning(sentence: string): Html {
  return html`<p class="warning">${sentence}</p>`;
}

/** The first row names the columns, and the first cell of each other row names that row. */
export function table(header: readonly string[], rows: readonly (readonly HtmlContent[])[]): Html {
  const heads = header.map((title) => (title ? html`<th scope="col"><bdi>${title}</bdi></th>` : html`<td></td>`));
  const line = ([name, ...cells]: readonly HtmlContent[]): Html =>
    html`<tr><th scope="row"><bdi>${name}</bdi></th>
      ${cells.map((cell, index) => html`<td data-title="${header[index + 1]}">${cell === '' ? false : html`<span>${cell}</span>`}</td>`)}</tr>`;
  return html`<table class="${header.length > MOST_NARROW_COLUMNS ? 'wide' : ''}">
    <thead><tr>${heads}</tr></thead><tbody>${rows.map(line)}</tbody></table>`;
}

/** A user's or a model's words, in the direction of their main language. `shown` is the same text with marks in it. */
export function prose(text: string, shown: HtmlContent = text): Html {
  return html`<div class="text" dir="${detectDirection(text)}">${shown}</div>`;
}

/** A command or a line of a file, with a button that copies it. */
export function copyable(text: string, { page }: Language): Html {
  return html`<div class="copyable"><code dir="ltr">${text}</code>
    <button type="button" data-copied="${page.copied}" aria-live="polite">${page.copy}</button></div>`;
}
