import { escapeUTF8 } from 'entities';
import { printable } from '../../text/display.ts';

/** Markup that is safe as it stands. Any other value that goes into a page is text. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

/** `false` and `undefined` are nothing, so that a part can be written as `condition && part`. */
export type HtmlContent = Html | string | number | false | undefined | readonly HtmlContent[];

function toMarkup(content: HtmlContent): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === 'object') return content.map(toMarkup).join('');
  return content === false || content === undefined ? '' : escapeUTF8(printable(String(content)));
}

/** Escapes each value. An attribute's value must stand in quotes. A line break in the template is dropped. */
export function html(pieces: TemplateStringsArray, ...values: HtmlContent[]): Html {
  return new Html(pieces.map((piece, index) => piece.replace(/\n\s*/g, '') + toMarkup(values[index])).join(''));
}
