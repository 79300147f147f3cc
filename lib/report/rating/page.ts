// Each screen is a template, which the script puts on the page in its turn.
import { asText } from '../../core/json.ts';
import { type ExpectedField, GRADES, type RatingSheet, type Screen } from '../../model/rating.ts';
import type { Step } from '../../model/transcript.ts';
import { detectDirection } from '../../text/language.ts';
import { type Html, type HtmlContent, html } from '../html/html.ts';
import { page } from '../html/page.ts';
import { section, warning } from '../html/parts.ts';
import type { Language } from '../languages/index.ts';
import { valueView } from '../verdict/values.ts';
import type { RatingData } from './page-data.ts';

function stepView(step: Step, { rating: words, verdict }: Language): Html {
  if (step.type === 'message')
    return html`<li class="${step.role}"><small>${verdict.timeline.roles[step.role]}</small>${valueView(step.text)}</li>`;
  return html`<li class="call"><small>${words.tool}: <bdi>${step.name}</bdi></small>${valueView(asText(step.arguments))}
    ${step.result !== undefined && html`<small>${words.toolResult}</small>${valueView(step.result)}`}</li>`;
}

/** The script fills in the value, so that no character of it is changed on the way. */
function fieldView({ name, choices, needed, isJson }: ExpectedField, value = ''): Html {
  const options = [...new Set([value, ...(choices ?? [])])].map(
    (each) => html`<option value="${each}">${each}</option>`,
  );
  const common = html`data-field="${name}" ${needed && 'required'}`;
  const control = choices
    ? html`<select ${common}>${options}</select>`
    : html`<textarea ${common} ${isJson && 'data-json'} dir="${isJson ? 'ltr' : value ? detectDirection(value) : 'auto'}"></textarea>`;
  return html`<label><small><bdi>${name}</bdi></small>${control}</label><p class="problem" role="status"></p>`;
}

function rubricView(
  { criteria, anchors = {}, passMark }: RatingSheet,
  screen: Screen,
  language: Language,
): HtmlContent {
  const { format, rating: words } = language;
  const all = [...criteria, ...screen.criteria];
  const points = Object.entries(anchors).map(
    ([point, text = '']) => html`<p dir="${detectDirection(text)}"><b>${format.number(Number(point))}</b> ${text}</p>`,
  );
  return (
    all.length > 0 &&
    section(
      words.rubric,
      all.map((text) => html`<p class="criterion" dir="${detectDirection(text)}">${text}</p>`),
      points.length > 0 && html`<div class="anchors">${points}</div>`,
      passMark !== undefined && html`<p class="soft">${words.passMark(passMark)}</p>`,
    )
  );
}

function screenView(sheet: RatingSheet, screen: Screen, language: Language): Html {
  const words = language.rating;
  const { input, images, steps, fields, subject } = screen;
  const answer = (text: string, index: number): Html =>
    section(
      sheet.kind === 'pairwise' ? words.answers[index] : words.answer,
      text.trim() ? valueView(text) : html`<p class="soft">${words.emptyAnswer}</p>`,
    );
  const asked = [
    ...input.map(({ name, text }) => html`<small><bdi>${name}</bdi></small>${valueView(text)}`),
    ...images.map((url) => html`<img src="${url}" alt="${words.image}">`),
  ];
  return html`<template data-question="${words.questions[subject.answers.length > 0 ? sheet.kind : 'case']}">
    <div class="shown">${asked.length > 0 && section(words.input, asked)}
      ${steps.length > 0 && section(words.conversation, html`<ol>${steps.map((step) => stepView(step, language))}</ol>`)}
      <div class="answers">${subject.answers.map(answer)}</div></div>
    <div>${rubricView(sheet, screen, language)}<section>
      ${fields.length > 0 && html`<h2>${words.expected}</h2>${fields.map((field) => fieldView(field, subject.expected[field.name]))}`}
      <label>${words.comment}<textarea data-comment dir="auto"></textarea></label></section></div></template>`;
}

function controls({ kind, anchors }: RatingSheet, { format, rating: words }: Language): Html {
  const buttons = GRADES[kind].map((grade, index) => {
    const key = format.number(index + 1);
    return html`<button type="button" data-grade="${JSON.stringify(grade)}" aria-keyshortcuts="${index + 1}" title="${anchors?.[grade]}">
      ${typeof grade === 'number' ? key : html`${words.grades[grade]} <kbd aria-hidden="true">${key}</kbd>`}</button>`;
  });
  return html`<div class="controls"><div id="grades" role="group" aria-labelledby="question"><b id="question"></b>${buttons}</div>
    <div>${(['previous', 'next', 'undo', 'save'] as const).map((id) => html`<button type="button" id="${id}">${words[id]}</button>`)}</div>
    <div><progress id="bar" aria-labelledby="progress"></progress><span id="progress"></span><span id="status" role="status"></span></div></div>`;
}

function door({ rating: words }: Language): Html {
  return html`<form id="door" hidden><section><h2>${words.whoRates}</h2>
    <p class="row"><label>${words.name} <input id="name" dir="auto" autocomplete="off" required></label>
    <button id="begin">${words.begin}</button></p>
    <div id="known"><p class="soft">${words.known}</p><p id="names" class="row"></p></div></section></form>`;
}

export function ratingPage(sheet: RatingSheet, language: Language): string {
  const words = language.rating;
  const data: RatingData = {
    ...{ page: sheet.page, kind: sheet.kind, pass_mark: sheet.passMark },
    subjects: sheet.screens.map(({ subject }) => subject),
    words: words.script,
  };
  return page({
    language,
    headline: words.headline,
    facts: [sheet.dataset],
    tone: 'plain',
    lead: html`<p>${words.howTo} <span class="keys soft">${words.keys}</span></p>
      <p id="rater" class="row" hidden><span>${words.rater} <b><bdi id="who"></bdi></b></span>
      <button type="button" id="another">${words.anotherPerson}</button></p>`,
    body: html`<div id="trouble">${warning(language.page.needsScript)}</div>
      ${door(language)}<div id="desk" hidden><h2 id="place" tabindex="-1"></h2>
      <div id="screen" class="${sheet.kind}"></div>${controls(sheet, language)}</div>
      ${sheet.screens.map((screen) => screenView(sheet, screen, language))}`,
    script: 'rating',
    style: 'rating',
    data,
  });
}
