import type { Backtest, ChangeGroup, Likeness } from '../../model/backtest.ts';
import { shellWords } from '../../text/display.ts';
import { type Html, html } from '../html/html.ts';
import { page, type Tone } from '../html/page.ts';
import { bullets, copyable, notes, prose, section, table, warning } from '../html/parts.ts';
import type { Language } from '../languages/index.ts';
import { aspectRows, backtestNotes, backtestReasons, groupTitle } from './summary.ts';

/** More than anyone reads. The JSON has them all. */
const GROUPS_SHOWN = 30;
/** A change is not a fault, so it is not red. */
const TONES: Record<Likeness, Tone> = { same: 'good', changed: 'warn', undecided: 'plain' };

function title(group: ChangeGroup, { backtest: words }: Language): Html {
  return html`<bdi dir="ltr">${groupTitle(group)}</bdi> (${words.times(group.count, group.confirmed)})`;
}

function groupView(group: ChangeGroup, language: Language): Html {
  const { backtest: words } = language;
  const side = (name: string, text: string): Html => html`<div><p class="soft">${name}</p>${prose(text)}</div>`;
  const examples = group.examples.map(
    ({ id, question, baseline, candidate }) =>
      html`<div class="example"><p class="facts"><bdi class="code">${id}</bdi></p>${prose(question)}
        <div class="sides">${side(words.production, baseline)}${side(words.candidate, candidate)}</div></div>`,
  );
  return section(
    title(group, language),
    examples,
    html`<p>${words.makeCases}</p>`,
    copyable(shellWords(group.mine), language),
  );
}

export function backtestPage(backtest: Backtest, language: Language): string {
  const { backtest: words, format } = language;
  const { verdict, models, startedAt, changes, simulated } = backtest;
  const shown = changes.slice(0, GROUPS_SHOWN);
  return page({
    language,
    headline: words.headlines[verdict],
    facts: [
      `${words.production}: ${format.names(models.baseline ?? [])}`,
      `${words.candidate}: ${format.names(models.candidate ?? [])}`,
      startedAt && format.dateTime(startedAt),
    ],
    tone: TONES[verdict],
    lead: [
      bullets([
        ...shown.filter(({ confirmed }) => confirmed).map((group) => title(group, language)),
        ...backtestReasons(backtest, language),
      ]),
      simulated && warning(language.notes.simulated({ kind: 'simulated' })),
    ],
    body: [
      shown.map((group) => groupView(group, language)),
      section(words.aspects, table(words.columns, aspectRows(backtest, language))),
      notes(
        [
          ...backtestNotes(backtest, language),
          ...(changes.length > shown.length ? [words.moreGroups(changes.length - shown.length)] : []),
        ],
        language,
      ),
    ],
  });
}
