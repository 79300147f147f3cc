import { asString } from '../../core/json.ts';
import { type CaseResult, caseTitle } from '../../model/comparison.ts';
import { SIDES } from '../../model/trial.ts';
import type { Decision, SuiteVerdict, Verdict } from '../../model/verdict.ts';
import { detectDirection } from '../../text/language.ts';
import { type Html, type HtmlContent, html } from '../html/html.ts';
import { page, type Tone } from '../html/page.ts';
import { bullets, copyable, notes, section, table, warning } from '../html/parts.ts';
import type { Language } from '../languages/index.ts';
import { approvableCases, approvalTemplate } from './approvals.ts';
import { CaseView } from './case-view.ts';
import { allCases, changeCounts, failsAdvisoryJudge, placeIn, worstFirst } from './cases.ts';
import { shownCauses } from './causes.ts';
import { commitsLine, type DiffLine, type ShownChange, shownChanges } from './changes.ts';
import type { CaseEntry, ReportData } from './page-data.ts';
import { isSimulated, stateHeadline, stateNotes, stateReasons, suiteTable } from './statement.ts';
import { totalsView } from './totals-view.ts';

const MAX_CASES = 10_000;
/** In characters. The worst cases come first, so theirs are the pictures that are kept. */
const PICTURE_BUDGET = 12_000_000;
const OPEN_CASES = 3;
const TONES: Record<Decision, Tone> = { pass: 'good', block: 'bad', inconclusive: 'warn', invalid: 'warn' };
const SIGNS = { '+': 'plus', '-': 'minus', ' ': 'soft' };
/** Stands around a case's number in a sentence. No user's text can hold it, as control characters are escaped. */
const LINK = '\u0001';

const FILTERS = {
  holding: ({ effect }) => effect !== undefined,
  failing: ({ candidate }) => candidate.passes < candidate.trials,
  advisoryFailed: failsAdvisoryJudge,
  highRisk: ({ risk }) => risk === 'high',
} satisfies Record<string, (result: CaseResult) => boolean>;
const FILTER_NAMES = Object.keys(FILTERS) as (keyof typeof FILTERS)[];

/** A case is known by its id, and by its place too when another has the same id. */
function assignAnchors(verdict: Verdict, cases: readonly CaseResult[]): Map<CaseResult, string> {
  const byId = Map.groupBy(cases, ({ id }) => id);
  const caseAnchor = ({ id, suite, column }: CaseResult): string =>
    byId.get(id)?.length === 1 ? id : `${placeIn(verdict, suite, column)} / ${id}`;
  return new Map(cases.map((result) => [result, caseAnchor(result).toWellFormed()]));
}

function linkedReasons(verdict: Verdict, anchors: ReadonlyMap<CaseResult, string>, language: Language): HtmlContent[] {
  const links: Html[] = [];
  const mention = (result: CaseResult): string => {
    const [title, anchor] = [language.format.name(caseTitle(result)), anchors.get(result)];
    if (anchor === undefined) return title;
    return LINK + (links.push(html`<a href="#${encodeURIComponent(anchor)}">${title}</a>`) - 1) + LINK;
  };
  return stateReasons(verdict, language, mention).map((reason) =>
    reason.split(LINK).map((piece, index) => (index % 2 === 1 && links[Number(piece)]) || piece),
  );
}

function diffsView(changes: readonly ShownChange[]): Html {
  const line = ({ sign, text }: DiffLine): Html =>
    html`<div class="line ${SIGNS[sign]}"><span>${sign}</span><span dir="${detectDirection(text)}">${text}</span></div>`;
  return html`<div class="changes">${changes.map(({ title, lines }) => html`<p>${title}</p>${lines.map(line)}`)}</div>`;
}

function causesView(verdict: Verdict, language: Language): HtmlContent {
  const causes = shownCauses(verdict, language).map(
    ({ sentence, edits }) => html`<p><strong>${sentence}</strong></p>${diffsView(edits)}`,
  );
  return causes.length > 0 && section(language.verdict.causes.heading, causes);
}

function changesView(suite: SuiteVerdict, { suites }: Verdict, language: Language): HtmlContent {
  const [commits, changes] = [commitsLine(suite, language), shownChanges(suite, language)];
  if (!commits && changes.length === 0) return false;
  return section(
    language.verdict.changes.heading(suites.length > 1 ? suite.name : undefined),
    commits && html`<p class="soft">${commits}</p>`,
    diffsView(changes),
  );
}

function reportData(verdict: Verdict, anchors: ReadonlyMap<CaseResult, string>, language: Language): ReportData {
  const approvable = new Set(verdict.suites.flatMap(approvableCases));
  const pictures = new Map<string, number>();
  let room = PICTURE_BUDGET;
  const pictureNumber = (url: string): number | undefined => {
    if (!pictures.has(url) && url.length <= room) {
      room -= url.length;
      pictures.set(url, pictures.size);
    }
    return pictures.get(url);
  };
  const cases = [...anchors].map(([result, anchor], index): CaseEntry => {
    const place = placeIn(verdict, result.suite, result.column);
    const view = new CaseView(result, { language, place, approvable: approvable.has(result), pictureNumber });
    const { markup } = view.render();
    const filters = [result.change, ...FILTER_NAMES.filter((name) => FILTERS[name](result))];
    const open = index < OPEN_CASES && result.effect !== undefined;
    return { anchor, id: result.id, filters, text: [...new Set(view.texts)].join('\0'), markup, open };
  });
  return { cases, pictures: [...pictures.keys()] };
}

/** The script fills the list, some cases at a time, so that a very large suite opens as fast as a small one. */
function caseList(cases: readonly CaseResult[], omitted: number, { verdict, format, page: shared }: Language): Html {
  const words = verdict.cases;
  const options = [
    ['', words.all, cases.length],
    ...changeCounts(cases).map(([shift, count]) => [shift, words.shifts[shift], count] as const),
    ...FILTER_NAMES.map((name) => [name, words[name], cases.filter(FILTERS[name]).length] as const),
  ] as const;
  return html`<div class="filters" role="search"><h2>${words.heading}</h2>
    <select id="filter" aria-label="${words.filter}">
      ${options.map(([value, title, count]) => count > 0 && html`<option value="${value}">${title} (${format.number(count)})</option>`)}</select>
    <input id="search" type="search" dir="auto" placeholder="${words.search}" aria-label="${words.search}">
    <small id="count" aria-live="polite" data-sentence="${words.shown}"></small></div>
    <p><small>${words.legend}</small></p><noscript>${warning(shared.needsScript)}</noscript>
    <p id="unknown" class="warning" role="status" tabindex="-1" hidden>${words.unknownCase}</p><div id="cases"></div>
    <p id="empty" hidden>${words.noMatch} <a href="#?">${words.clear}</a></p>
    <button id="more" type="button" hidden>${words.more}</button>
    ${omitted > 0 && html`<p class="soft">${words.omitted(omitted)}</p>`}`;
}

/** The model that the candidate asked for, after the baseline's when that is another. */
function modelsFact(verdict: Verdict, { format, verdict: words }: Language): string {
  const cases = allCases(verdict);
  const [before, after = ''] = SIDES.map((side) =>
    format.names(cases.flatMap((result) => asString(result[side].all[0]?.labels?.model) ?? [])),
  );
  return before && after && before !== after ? words.changes.move(before, after) : after;
}

export function reportPage(verdict: Verdict, language: Language): string {
  const { suites, startedAt } = verdict;
  const { format, verdict: words } = language;
  const all = worstFirst(allCases(verdict));
  const cases = all.slice(0, MAX_CASES);
  const anchors = assignAnchors(verdict, cases);
  const [sentences, template] = [stateNotes(verdict, language), approvalTemplate(verdict)];
  const [header, ...rows] = suiteTable(verdict, language) ?? [];
  const commit = suites.map(({ commits }) => commits?.candidate).find(Boolean);
  const totals = suites.flatMap(({ columns, findings }) =>
    columns.map((column) =>
      section(
        placeIn(verdict, column.suite, column.name) || words.totals.heading,
        totalsView(
          column,
          findings.filter((finding) => (finding.column ?? column.name) === column.name),
          language,
        ),
      ),
    ),
  );
  const figures = [suites.map((suite) => changesView(suite, verdict, language)), totals, notes(sentences, language)];
  const list = cases.length > 0 && caseList(cases, all.length - cases.length, language);
  return page({
    language,
    headline: stateHeadline(verdict, language),
    facts: [
      format.names(suites.map(({ name }) => name).filter(Boolean)),
      startedAt && format.dateTime(startedAt),
      modelsFact(verdict, language),
      commit && language.page.commit(commit) + (suites.some(({ uncommitted }) => uncommitted) ? words.uncommitted : ''),
    ],
    tone: TONES[verdict.verdict],
    lead: [
      isSimulated(verdict) && sentences.splice(0, 1).map(warning),
      bullets(linkedReasons(verdict, anchors, language)),
      header && table(header, rows),
      template &&
        html`<details><summary>${words.howToAccept}</summary><p>${words.toAccept}</p>${copyable(template, language)}</details>`,
    ],
    body: [
      causesView(verdict, language),
      // The figures of several suites would push the cases many screens down.
      suites.length > 1 ? [list, figures] : [figures, list],
    ],
    script: 'report',
    style: 'report',
    data: reportData(verdict, anchors, language),
  });
}
