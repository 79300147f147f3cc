import { asText } from '../../core/json.ts';
import { examples } from '../../gate/examples.ts';
import { type CaseResult, caseTitle } from '../../model/comparison.ts';
import type { CallStep, MessageStep, Step } from '../../model/transcript.ts';
import { type InputField, type Pair, SIDES, type Side, type Trial } from '../../model/trial.ts';
import { isPicture, shortenAtDifference } from '../../text/display.ts';
import { type Html, type HtmlContent, html } from '../html/html.ts';
import type { Tone } from '../html/page.ts';
import { copyable } from '../html/parts.ts';
import type { Language } from '../languages/index.ts';
import { approvalEntry } from './approvals.ts';
import { describeFaults, describeScores, status } from './cases.ts';
import { describeStates } from './states.ts';
import { buildTimeline, firstDifference, type TimelineRow } from './timeline.ts';
import { valueView } from './values.ts';

const [MAX_ROWS, MAX_DOTS] = [200, 100];
/** Enough of an answer, and of one step of a long run, to follow it by. The rest opens on a click. */
const [ANSWER_LENGTH, STEP_LENGTH] = [4000, 1200];
/** Of a longer state, only what differs is shown. */
const STATE_LENGTH = 4000;
const OTHER: Record<Side, Side> = { baseline: 'candidate', candidate: 'baseline' };
const DOTS = { pass: ['✓', 'good'], fail: ['✗', 'bad'], error: ['!', 'warn'] } as const;

export interface CaseSetting {
  language: Language;
  /** Its suite and column, when the page has several. */
  place: string;
  /** An approval would accept it. */
  approvable: boolean;
  /** Keeps a picture once for the whole page, and gives its number while the page has room. */
  pictureNumber(url: string): number | undefined;
}

function chooseTone({ change, effect, evidence }: CaseResult): Tone {
  if (effect) return effect === 'block' ? 'bad' : 'warn';
  if (change === 'better') return evidence === 'confirmed' ? 'good' : 'plain';
  return change === 'same' || change === 'added' ? 'plain' : 'warn';
}

/** One case in HTML. It also gathers what users and models wrote, which is all that a search looks in. */
export class CaseView {
  readonly texts: string[] = [];
  readonly #result: CaseResult;
  readonly #setting: CaseSetting;
  readonly #words: Language['verdict'];
  readonly #shown: Pair<Trial>;

  constructor(result: CaseResult, setting: CaseSetting) {
    this.#result = result;
    this.#setting = setting;
    this.#words = setting.language.verdict;
    this.#shown = examples(result);
  }

  #own(text: string, shown: HtmlContent = text): Html {
    this.texts.push(text);
    return html`<bdi class="own">${shown}</bdi>`;
  }

  #value(text: string, other?: string, length = ANSWER_LENGTH): Html {
    this.texts.push(text);
    if (text.length <= length) return html`<div class="own">${valueView(text, other)}</div>`;
    const [own = '', theirs] = [
      [text, other ?? text],
      [other ?? text, text],
    ].map(([one = '', another = '']) => shortenAtDifference(one, another, length));
    return html`<div class="own">${valueView(own, theirs)}</div>
      <details><summary>${this.#words.cases.wholeText}</summary><div class="own">${valueView(text, other)}</div></details>`;
  }

  #picture(url: string): Html {
    const number = isPicture(url) ? this.#setting.pictureNumber(url) : undefined;
    return number === undefined
      ? html`<p class="soft">${this.#words.cases.imageLeftOut}</p>`
      : html`<img data-picture="${number}" alt="${this.#words.cases.image}">`;
  }

  #input(input: readonly InputField[]): HtmlContent {
    const fields = input.map(
      ({ name, text, pictures = [] }) =>
        html`<dt><bdi>${name}</bdi></dt><dd>${text && this.#value(text)}${pictures.map((url) => this.#picture(url))}</dd>`,
    );
    return input.length > 0 && html`<h3>${this.#words.cases.input}</h3><dl>${fields}</dl>`;
  }

  #side(side: Side): Html {
    const { language } = this.#setting;
    const words = this.#words.cases;
    const [trial, { all }] = [this.#shown[side], this.#result[side]];
    const dots = all
      .slice(0, MAX_DOTS)
      .map(
        ({ outcome, purpose }) =>
          html`<b class="${DOTS[outcome][1]} ${purpose === 'screen' ? '' : 'fresh'}">${DOTS[outcome][0]}</b>`,
      );
    const [output, scores, ids] = [
      trial?.detail?.output,
      describeScores(trial, language),
      trial?.requestIds?.join(' '),
    ];
    const missing = trial ? words.emptyAnswer : all.length > 0 ? words.fromHistory : words.notRun;
    const other = this.#shown[OTHER[side]]?.detail?.output || undefined;
    return html`<div class="${side}"><h3>${this.#words.sides[side]} <span class="dots">${dots}</span></h3>
      ${output ? this.#value(output, other) : trial?.outcome !== 'error' && html`<p class="soft">${missing}</p>`}
      ${scores !== '' && html`<p class="soft">${words.scores}: ${scores}</p>`}
      ${describeFaults(trial, language).map((fault) => html`<p class="fault">${this.#own(fault, html`<span dir="${language.direction}">${fault}</span>`)}</p>`)}
      ${ids && html`<small>${words.requestIds}: <bdi>${ids}</bdi></small>`}</div>`;
  }

  #message({ role, text, simulated, inner }: MessageStep): Html {
    const words = this.#words.timeline;
    const speaker = simulated ? words.simulatedUser : inner ? words.inner : words.roles[role];
    return html`<small>${speaker}</small>${this.#value(text, text, STEP_LENGTH)}`;
  }

  #call(call: CallStep | undefined, other: CallStep | undefined): Html {
    const words = this.#words.timeline;
    if (!call) return html`<small>${words.noCall}</small>`;
    const twin = other?.name === call.name ? other : call;
    const [asked = '', theirs] = [call, twin].map((each) => asText(each.arguments));
    const [got, theyGot] = [call, twin].map(({ result }) => result);
    return html`<strong>${this.#own(call.name)}</strong>${this.#value(asked, theirs, STEP_LENGTH)}
      <div class="result ${call.failed && 'bad'}">${got === undefined ? html`<small>${words.notRun}</small>` : this.#value(got, asked === theirs ? theyGot : got, STEP_LENGTH)}</div>`;
  }

  #timeline(): HtmlContent {
    const words = this.#words.timeline;
    const [baseline = [], candidate = []] = SIDES.map((side) => this.#shown[side]?.detail?.transcript?.steps);
    const rows = buildTimeline({ baseline, candidate });
    const ran = SIDES.filter((side) => this.#shown[side] && this.#shown[side].outcome !== 'error');
    const first = ran.length === SIDES.length ? firstDifference(rows) : undefined;
    const start = Math.max(0, (first ? rows.indexOf(first) : 0) - MAX_ROWS / 2);
    const cell = (row: TimelineRow, side: Side): HtmlContent => {
      // A reason names a step by this number.
      const number = (step: Step | undefined): HtmlContent =>
        step && html`<small class="step">${words.step({ baseline, candidate }[side].indexOf(step) + 1)}</small> `;
      if ('messages' in row) return row.messages[side].map((message) => [number(message), this.#message(message)]);
      return (
        (row.calls[side] || ran.includes(side)) && [
          number(row.calls[side]),
          this.#call(row.calls[side], row.calls[OTHER[side]]),
        ]
      );
    };
    const items = rows.slice(start, start + MAX_ROWS).map(
      (
        row,
      ) => html`<li class="sides ${row === first && 'first'}">${row === first && html`<em>${words.firstDifference}</em>`}
        ${SIDES.map((side) => html`<div class="${side}" data-title="${this.#words.sides[side]}">${cell(row, side)}</div>`)}</li>`,
    );
    return [
      items.length > 0 && html`<h3>${words.heading}</h3><ol class="timeline">${items}</ol>`,
      rows.length > items.length && html`<p class="soft">${words.more(rows.length - items.length)}</p>`,
    ];
  }

  #states(): HtmlContent {
    const [baseline, candidate] = SIDES.map((side) => this.#shown[side]?.detail?.state);
    const whole = (state: string | undefined, other: string | undefined): HtmlContent =>
      state !== undefined && state.length <= STATE_LENGTH && this.#value(state, other);
    return (
      (baseline ?? candidate) !== undefined &&
      html`<h3>${this.#words.states.heading}</h3>
        ${describeStates(this.#result, Infinity, this.#setting.language).map((line) => html`<p>${line}</p>`)}
        <div class="sides"><div class="baseline">${whole(baseline, candidate)}</div><div class="candidate">${whole(candidate, baseline)}</div></div>`
    );
  }

  render(): Html {
    const [result, words] = [this.#result, this.#words.cases];
    const { language, place, approvable } = this.#setting;
    const { description, input = [] } = (this.#shown.candidate ?? this.#shown.baseline)?.detail ?? {};
    const { id, approval } = result;
    return html`<details class="case ${chooseTone(result)}"><summary>
      <strong>${this.#own(caseTitle(result))}</strong> ${place && html`<bdi class="soft">${place}</bdi> `}
      <span class="status">${status(result, language)}</span> <bdi dir="${language.direction}">${language.format.tallies(result)}</bdi> ${description && html`<span class="soft">${this.#own(description)}</span>`}</summary>
      ${approval && html`<p>${words.acceptedBy(approval.by, approval.reason)}</p>`}
      ${this.#input(input)}
      <div class="sides">${SIDES.map((side) => this.#side(side))}</div>
      ${this.#states()}
      ${this.#timeline()}
      <h3>${words.id}</h3>${this.#own(id, copyable(id, language))}
      ${approvable && html`<p class="soft">${words.howToAccept}</p>${copyable(approvalEntry(result), language)}`}
      </details>`;
  }
}
