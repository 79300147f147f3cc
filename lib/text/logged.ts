// Whatever is printed, or is made to be posted, passes through here.
import { printable } from './display.ts';
import { findPersonalData, replaced } from './personal/find.ts';

/** The start of a long number or of an e-mail address, where the rest was cut off before it could be recognised. */
const CUT_OFF = /(?<![\w.])(?:\p{Nd}(?:[ /-]?\p{Nd}){6,23}[ /-]?|[\w.+-]{1,64}@[\w.-]{0,64})(?=\u2069?(?:…|\.\.\.))/gu;

/**
 * GitHub obeys a line that starts with `::`. It, Azure and TeamCity obey `##[`, `##vso[` and `##teamcity[` anywhere,
 * and may read past invisible marks. Jenkins and GitLab publish the file that `[[ATTACHMENT|` names.
 */
const CI_COMMAND = /:(?<=^[\t\p{Z}\p{Cf}]*:)(?=\p{Cf}*:)|#(?<=#\p{Cf}*#)(?=[\w\p{Cf}]*\[)|\|(?<=\[\[ATTACHMENT\|)/gmu;

/** The fields of the JSON outputs that hold sentences for people. Programs read the others, which keep their values. */
const SENTENCES = /^(?:reasons?|notes|message|failing|title|detail|error|departures)$/;

/** The text with `<PHONE>` and the like in place of personal data. */
export function masked(text: string): string {
  const found = findPersonalData(text);
  return found.length > 0 ? masked(replaced(text, found, ({ kind }) => `<${kind}>`)) : text.replace(CUT_OFF, '<CUT>');
}

/** One character of each command becomes an escape, which JSON and quoted YAML read back as that character. */
export function withoutCommands(text: string): string {
  return text.replace(CI_COMMAND, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
}

/** Text for a terminal, a CI log or a comment: it holds no personal data, and nothing that any of them obeys. */
export function loggable(text: string): string {
  return withoutCommands(printable(masked(text)));
}

/** JSON that is as safe to print. */
export function loggableJson(value: unknown, indent?: number): string {
  const mask = (entry: unknown): unknown =>
    typeof entry === 'string' ? masked(entry) : Array.isArray(entry) ? entry.map(mask) : entry;
  const json = JSON.stringify(value, (name, entry) => (SENTENCES.test(name) ? mask(entry) : entry), indent);
  return withoutCommands(printable(json));
}
