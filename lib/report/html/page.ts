// The frame that every page has.
import { hash } from 'node:crypto';
import type { Language } from '../languages/index.ts';
import { BUNDLES } from './bundles.generated.ts';
import { Html, type HtmlContent, html } from './html.ts';

/** The colour of a headline, a case or a point. */
export type Tone = 'good' | 'bad' | 'warn' | 'plain';

export interface Page {
  language: Language;
  headline: string;
  /** What the page is of: the suite, the date, the commit. They stand over the headline, and in the tab's title. */
  facts: readonly (string | undefined)[];
  tone: Tone;
  /** Under the headline. */
  lead?: HtmlContent;
  body: HtmlContent;
  /** The name of a file in `browser/entries/`. Every entry should call `enableCopying`, as `plain` does. */
  script?: keyof typeof BUNDLES.scripts;
  /** The name of a file in `styles/`, which comes after `base`. */
  style?: keyof typeof BUNDLES.styles;
  /** What the script gets from `pageData()`. */
  data?: unknown;
}

/** One file that needs nothing else. Its content security policy allows its own script and no request at all. */
export function page({
  language,
  headline,
  facts,
  tone,
  lead,
  body,
  script = 'plain',
  style,
  data = {},
}: Page): string {
  const code = BUNDLES.scripts[script];
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash('sha256', code, 'base64')}'`;
  const known = facts.filter(Boolean);
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return html`<!doctype html><html lang="${language.code}" dir="${language.direction}"><head><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <title>${[headline.split(':')[0], ...known].join(' · ')}</title>
    <style>${new Html(BUNDLES.styles.base + (style ? BUNDLES.styles[style] : ''))}</style></head><body>
    <header class="${tone}"><p class="facts">${known.map((fact) => html`<bdi>${fact}</bdi>`)}</p>
    <h1>${headline}</h1>${lead}</header>
    <main>${body}</main>
    <script type="application/json" id="data">${new Html(json)}</script><script>${new Html(code)}</script>
    </body></html>`.markup;
}
