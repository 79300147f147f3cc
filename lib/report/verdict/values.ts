import { diffArrays } from 'diff';
import { canonicalJson } from '../../core/hash.ts';
import { isTooDeep, parseExact, tryJson } from '../../core/json.ts';
import { type Html, type HtmlContent, html } from '../html/html.ts';
import { prose } from '../html/parts.ts';

/** A diff takes time in proportion to this. Two answers that differ in more words have little in common to show. */
const MAX_EDITS = 200;
const JSON_START = /^\s*(```\w*\s*)?(\{\s*["}]|\[\s*["{[\]\d])/;
const STRING = /("(?:[^"\\]|\\.)*"?)/;

function parsed(text: string): object | undefined {
  return JSON_START.test(text) && tryJson(text) !== undefined && !isTooDeep(tryJson(text))
    ? (parseExact(text) as object)
    : undefined;
}

/** Each string keeps its own direction, or a Persian one would carry off the punctuation beside it. */
function isolated(code: string): HtmlContent {
  return code.split(STRING).map((piece, index) => (index % 2 === 1 ? html`<bdi>${piece}</bdi>` : piece));
}

function isNested(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** Marks each field that `other` lacks, or has with another value. */
function jsonMarkup(value: unknown, other: unknown, indent: string): HtmlContent {
  if (!isNested(value) || Object.keys(value).length === 0) return isolated(JSON.stringify(value));
  const isList = Array.isArray(value);
  const inner = `${indent}  `;
  const fields = Object.entries(value).map(([key, field], index) => {
    const theirs = isNested(other) && Object.hasOwn(other, key) ? (other as Record<string, unknown>)[key] : undefined;
    const goesDeeper = isNested(field) && isNested(theirs) && Array.isArray(field) === Array.isArray(theirs);
    const shown = [
      !isList && isolated(`${JSON.stringify(key)}: `),
      jsonMarkup(field, goesDeeper ? theirs : field, inner),
    ];
    const differs = !goesDeeper && canonicalJson(field) !== canonicalJson(theirs);
    return [index > 0 && ',', `\n${inner}`, differs ? html`<mark>${shown}</mark>` : shown];
  });
  return [isList ? '[' : '{', fields, `\n${indent}`, isList ? ']' : '}'];
}

/** Whole words are marked, never letters: a mark inside a Persian word would break its joins. */
function markedWords(text: string, other: string): HtmlContent {
  const [ours = [], theirs = []] = [text, other].map((each) => each.split(/(\s+)/));
  const changes = text === other ? undefined : diffArrays(theirs, ours, { maxEditLength: MAX_EDITS });
  const pieces = changes?.filter(({ removed }) => !removed);
  return pieces?.map(({ added, value }) => (added ? html`<mark>${value.join('')}</mark>` : value.join(''))) ?? text;
}

/** With `other`, what differs from it is marked. */
export function valueView(text: string, other = text): Html {
  if (!JSON_START.test(text)) return prose(text, markedWords(text, other));
  const value = parsed(text);
  const shown = value ? jsonMarkup(value, parsed(other) ?? value, '') : isolated(text);
  return html`<div class="text code" dir="ltr">${shown}</div>`;
}
