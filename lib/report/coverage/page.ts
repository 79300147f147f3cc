import { type Coverage, type MarkedPrompt, RULE_STATUSES, type RuleStatus } from '../../model/coverage.ts';
import { detectDirection } from '../../text/language.ts';
import { type Html, type HtmlContent, html } from '../html/html.ts';
import { page, type Tone } from '../html/page.ts';
import { bullets, notes, section, warning } from '../html/parts.ts';
import type { Language } from '../languages/index.ts';
import { coverageHeadline, coverageNotes } from './summary.ts';

/** Each has a sign and a line of its own, so that the page needs no colour. */
const MARKS: Record<RuleStatus, [sign: string, tone: Tone]> = {
  guarded: ['✓', 'good'],
  together: ['⧉', 'good'],
  unguarded: ['✗', 'bad'],
  undecided: ['?', 'warn'],
};

function promptView(prompt: MarkedPrompt, { rules, titles }: Coverage, { coverage: words, format }: Language): Html {
  const runs = prompt.map(({ text, rule: place }): HtmlContent => {
    const rule = rules[place ?? -1];
    if (!rule) return html`<span class="soft">${text}</span>`;
    const [sign, tone] = MARKS[rule.status];
    const label = [`${sign} ${words.statuses[rule.status]}`, format.names(rule.cases.map((id) => titles.get(id) ?? id))]
      .filter(Boolean)
      .join(': ');
    const where = rule.file && `${rule.file}:${rule.line}`;
    return html`<span class="rule ${rule.status} ${tone}" title="${where}">${text}</span><bdi class="label ${tone}">${label}</bdi>`;
  });
  return html`<div class="text prompt" dir="${detectDirection(prompt.map(({ text }) => text).join(''))}">${runs}</div>`;
}

export function coveragePage(coverage: Coverage, language: Language): string {
  const { suite, startedAt, commit, rules, prompts, simulated } = coverage;
  const { coverage: words, format } = language;
  const sentences = coverageNotes(coverage, language);
  const counts = RULE_STATUSES.map(
    (status) => [status, rules.filter((rule) => rule.status === status).length] as const,
  );
  const files = (prompt: MarkedPrompt): string =>
    format.names(prompt.flatMap(({ rule }) => rules[rule ?? -1]?.file ?? []));
  return page({
    language,
    headline: coverageHeadline(coverage, language),
    facts: [suite, startedAt && format.dateTime(startedAt), commit && language.page.commit(commit)],
    tone: rules.every(({ cases }) => cases.length > 0) ? 'good' : 'warn',
    lead: [
      bullets(
        counts.flatMap(([status, count]) =>
          count > 0 ? `${MARKS[status][0]} ${words.statuses[status]}: ${format.number(count)}` : [],
        ),
      ),
      simulated && sentences.splice(0, 1).map(warning),
    ],
    body: [
      prompts.map((prompt, index) =>
        section(
          words.prompt(index + 1, prompts.length),
          html`<p class="soft"><bdi>${files(prompt)}</bdi></p>`,
          promptView(prompt, coverage, language),
        ),
      ),
      notes([words.legend, ...sentences], language),
    ],
    style: 'coverage',
  });
}
