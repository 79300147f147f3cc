import type { CaseResult } from '../model/comparison.ts';
import { caseTitle } from '../model/comparison.ts';
import { SIDES } from '../model/trial.ts';
import type { Verdict } from '../model/verdict.ts';
import { isolate, oneLine, printable } from '../text/display.ts';
import { approvalTemplate } from './approvals.ts';
import { changeSummary, examples, faultsOf, notableCases, placeIn, scoresOf, status, worstFirst } from './cases.ts';
import { commitsLine, shownChanges } from './changes.ts';
import { tallies } from './sentences/words.ts';
import { HEADLINES, notesOf, reasonsOf, suiteTable } from './statement.ts';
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
  return oneLine(raw, length)
    .replace(/[&<>`*[\]|\\~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+=-]/gu, entity)
    .replace(/@|:(?=\/\/|\w+:)|www(?=\.)|(?<!&)#(?=\d)/gi, '$&\u2060');
}

function table([header = [], ...rows]: readonly string[][]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const escaped = (cells: readonly string[]): string => line(cells.map((cell) => text(cell, 200)));
  return [escaped(header), line(header.map(() => '---')), ...rows.map(escaped)].join('\n');
}

/** Lines as they stand, and fit to copy. GitHub makes no mention or link inside this element. */
function preformatted(language: string, lines: readonly string[]): string {
  return `<pre lang="${language}">\n${lines.join('\n').replace(/[&<>@[`]|:(?=\/\/)/g, entity)}\n</pre>`;
}

function caseItem(result: CaseResult, verdict: Verdict): string {
  const shown = examples(result);
  const sides = SIDES.flatMap((side) => {
    const trial = shown[side];
    if (!trial) return [];
    const scores = scoresOf(trial);
    return [
      `  - ${side}: <code>${isolate(text(trial.detail?.output ?? '', 300))}</code>${scores && ` (${text(scores, 200)})`}`,
      ...faultsOf(trial).map((fault) => `    - ✗ ${text(fault)}`),
    ];
  });
  const place = placeIn(verdict, result.suite, result.column);
  return [
    `- <code>${text(caseTitle(result))}</code>${place && ` (${text(place)})`} ${tallies(result)}, **${status(result)}**`,
    ...sides,
  ].join('\n');
}

function* changeSections({ suites }: Verdict): Generator<string> {
  for (const suite of suites) {
    const [changes, commits] = [shownChanges(suite), commitsLine(suite)];
    if (changes.length > 0 || commits)
      yield `\n### What changed${suites.length > 1 ? ` in ${text(suite.name)}` : ''}\n`;
    if (commits) yield `${commits}\n`;
    for (const { title, lines } of changes.slice(0, MAX_CHANGES)) {
      yield `- ${text(title)}`;
      if (lines.length > 0)
        yield `\n${preformatted(
          'diff',
          lines.map((line) => `${line.sign} ${isolate(line.text)}`),
        )}\n`;
    }
    if (changes.length > MAX_CHANGES) yield `- … and ${changes.length - MAX_CHANGES} more, in report.html`;
  }
}

function* sections(verdict: Verdict): Generator<string> {
  const [cases, notable, notes] = [worstFirst(verdict), notableCases(verdict), notesOf(verdict)];
  const [suites, template] = [suiteTable(verdict), approvalTemplate(verdict)];
  const broken = notable.filter(({ effect }) => effect).slice(0, FIRST_CASES);
  // A reader must know at once that a verdict is simulated, and that note is always the first.
  const warnings = verdict.suites.some((suite) => suite.notes.some(({ kind }) => kind === 'simulated'))
    ? notes.splice(0, 1)
    : [];
  yield `## ${HEADLINES[verdict.verdict]}\n`;
  for (const reason of reasonsOf(verdict)) yield `- ${text(reason, 2500)}`;
  for (const warning of warnings) yield `\n> ${text(warning)}`;
  if (suites) yield `\n${table(suites)}`;
  if (broken.length > 0) yield '\n### Cases that hold the release\n';
  for (const result of broken) yield caseItem(result, verdict);
  yield* changeSections(verdict);
  if (notes.length > 0) yield '\n### Notes';
  for (const note of notes.slice(0, MAX_NOTES)) yield `\n> ${text(note)}`;
  if (template)
    yield `\nTo accept a trade-off on purpose, add it to the approvals file:\n\n${preformatted('yaml', printable(template).split('\n'))}`;
  for (const column of verdict.suites.flatMap(({ columns }) => columns))
    yield `\n### ${text(placeIn(verdict, column.suite, column.name) || 'Totals')}\n\n${totalTables(column).map(table).join('\n\n')}`;
  if (cases.length > 0) yield `\n### ${changeSummary(cases)}\n`;
  for (const result of notable) if (!broken.includes(result)) yield caseItem(result, verdict);
}

/** For a pull request or a job summary. The worst comes first, so what does not fit matters least. */
export function markdownReport(verdict: Verdict): string {
  let page = '';
  let bytes = 0;
  for (const section of sections(verdict)) {
    bytes += Buffer.byteLength(section) + 1;
    if (bytes > MAX_BYTES) return `${page}\n_Shortened to fit. The rest is in report.html._\n`;
    page += `${section}\n`;
  }
  return page;
}
