import type { CaseResult } from '../../model/comparison.ts';
import { caseTitle } from '../../model/comparison.ts';
import type { Verdict } from '../../model/verdict.ts';
import { isolate, oneLine } from '../../text/display.ts';
import { loggable } from '../../text/logged.ts';
import type { Language } from '../languages/index.ts';
import { approvalTemplate } from './approvals.ts';
import { allCases, changeSummary, notableCases, placeIn, postedExamples, status } from './cases.ts';
import { shownCauses } from './causes.ts';
import { commitsLine, type ShownChange, shownChanges } from './changes.ts';
import { isSimulated, stateHeadline, stateNotes, stateReasons, suiteTable } from './statement.ts';
import { describeStates, FIELDS_POSTED } from './states.ts';
import { totalTables } from './totals.ts';

/** So many of each come before the notes and the totals, which must still fit. */
const [FIRST_CASES, MAX_CHANGES, MAX_NOTES] = [10, 15, 30];
/** A pull-request comment takes 65,536 characters, which is the tighter of GitHub's two limits. */
const MAX_BYTES = 60_000;

function entity(char: string): string {
  return `&#${char.charCodeAt(0)};`;
}

/** One line of plain text. The word joiner keeps GitHub from making a mention or a link of it. */
function text(raw: string, length = 600): string {
  return loggable(oneLine(raw, length))
    .replace(/[&<>`*[\]|\\~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]/gu, entity)
    .replace(/@|:(?=\/\/|\w+:)|www(?=\.)|(?<!&)#(?=\d)/gi, '$&\u2060');
}

function table([header = [], ...rows]: readonly string[][]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const escaped = (cells: readonly string[]): string => line(cells.map((cell) => text(cell, 200)));
  return [escaped(header), line(header.map(() => '---')), ...rows.map(escaped)].join('\n');
}

/** Lines as they stand, and fit to copy. GitHub makes no mention or link inside this element. */
function preformatted(syntax: string, lines: readonly string[]): string {
  return `<pre lang="${syntax}" dir="ltr">\n${loggable(lines.join('\n')).replace(/[&<>@[`]|:(?=\/\/)/g, entity)}\n</pre>`;
}

function caseItem(result: CaseResult, verdict: Verdict, language: Language): string {
  const sides = postedExamples(result, language).flatMap(({ side, output, scores, faults }) => [
    `  - ${language.verdict.sides[side]}: <code>${text(isolate(oneLine(output, 400)))}</code>${scores && ` (${text(scores, 200)})`}`,
    ...faults.map((fault) => `    - ✗ ${text(fault)}`),
  ]);
  const place = placeIn(verdict, result.suite, result.column);
  return [
    `- <code>${text(isolate(caseTitle(result)))}</code>${place && ` (${text(isolate(place))})`} ${language.format.tallies(result)}, **${status(result, language)}**`,
    ...sides,
    ...describeStates(result, FIELDS_POSTED, language).map((line) => `  - ${text(line)}`),
  ].join('\n');
}

function changeItem({ title, lines }: ShownChange): string[] {
  const diff = lines.map((line) => `${line.sign} ${isolate(line.text)}`);
  return [`- ${text(title)}`, ...(lines.length > 0 ? [`\n${preformatted('diff', diff)}\n`] : [])];
}

function* changeSections({ suites }: Verdict, language: Language): Generator<string> {
  const words = language.verdict;
  for (const suite of suites) {
    const [changes, commits] = [shownChanges(suite, language), commitsLine(suite, language)];
    if (changes.length > 0 || commits)
      yield `\n### ${text(words.changes.heading(suites.length > 1 ? suite.name : undefined))}\n`;
    if (commits) yield `${commits}\n`;
    yield* changes.slice(0, MAX_CHANGES).flatMap(changeItem);
    if (changes.length > MAX_CHANGES) yield `- ${words.moreInPage(changes.length - MAX_CHANGES)}`;
  }
}

function* sections(verdict: Verdict, language: Language): Generator<string> {
  const words = language.verdict;
  const [cases, notable, notes] = [allCases(verdict), notableCases(verdict), stateNotes(verdict, language)];
  const [suites, template] = [suiteTable(verdict, language), approvalTemplate(verdict)];
  const broken = notable.filter(({ effect }) => effect).slice(0, FIRST_CASES);
  // A reader must know at once that a verdict is simulated.
  const warnings = isSimulated(verdict) ? notes.splice(0, 1) : [];
  yield `## ${stateHeadline(verdict, language)}\n`;
  for (const reason of stateReasons(verdict, language)) yield `- ${text(reason, 2500)}`;
  for (const warning of warnings) yield `\n> ${text(warning)}`;
  if (suites) yield `\n${table(suites)}`;
  const causes = shownCauses(verdict, language);
  if (causes.length > 0) yield `\n### ${words.causes.heading}`;
  for (const { sentence, edits } of causes) yield* [`\n${text(sentence, 2500)}\n`, ...edits.flatMap(changeItem)];
  if (broken.length > 0) yield `\n### ${words.holding}\n`;
  for (const result of broken) yield caseItem(result, verdict, language);
  yield* changeSections(verdict, language);
  if (notes.length > 0) yield `\n### ${language.page.notes}`;
  for (const note of notes.slice(0, MAX_NOTES)) yield `\n> ${text(note)}`;
  if (template) yield `\n${words.toAccept}\n\n${preformatted('yaml', [template])}`;
  for (const column of verdict.suites.flatMap(({ columns }) => columns))
    yield `\n### ${text(placeIn(verdict, column.suite, column.name) || words.totals.heading)}\n\n${totalTables(column, language).map(table).join('\n\n')}`;
  if (cases.length > 0) yield `\n### ${changeSummary(cases, language)}\n`;
  for (const result of notable) if (!broken.includes(result)) yield caseItem(result, verdict, language);
}

/** For a pull request or a job summary. The worst comes first, so what does not fit matters least. */
export function markdownReport(verdict: Verdict, language: Language): string {
  let page = '';
  let bytes = 0;
  for (const section of sections(verdict, language)) {
    bytes += Buffer.byteLength(section) + 1;
    page += bytes > MAX_BYTES ? `\n_${language.verdict.shortened}_\n` : `${section}\n`;
    if (bytes > MAX_BYTES) break;
  }
  return language.direction === 'rtl' ? `<div dir="rtl">\n\n${page}\n</div>\n` : page;
}
