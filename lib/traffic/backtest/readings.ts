// An answer as a backtest keeps it: enough to compare and to show, with no personal data.
import { fingerprint } from '../../core/hash.ts';
import { asText, type JsonObject } from '../../core/json.ts';
import { shorten } from '../../text/display.ts';
import { foldWhole } from '../../text/fold.ts';
import { scrub } from '../../text/personal/scrub.ts';
import { lastQuestion } from '../formats/bodies.ts';
import type { Answer, Aspect } from './aspects.ts';

/** In characters: of an answer on the page, and of a reading in a group's name. */
const SHOWN = { answer: 2000, reading: 120 };

export interface Readings {
  /** By aspect: a hash of the real reading, so that two phone numbers still differ, and the reading to show. */
  aspects: Record<string, { key: string; shown: string } | undefined>;
  text: string;
  failed: boolean;
}

/** A name that the request gives away in a field is then replaced in the answer too. */
export function readAspects(answer: Answer, sent: readonly JsonObject[], aspects: readonly Aspect[]): Readings {
  const clean = scrub({ sent, answer }).answer;
  const failed = answer.error !== undefined;
  const salt = fingerprint(sent);
  const read = ({ kind, name, read: reader }: Aspect) => {
    const value = failed && kind !== 'error' ? undefined : reader(answer);
    if (value === undefined) return [];
    const shown = reader(clean) ?? '';
    // The judge reads the free text whole.
    const isText = kind === 'text';
    return [
      [
        name,
        {
          key: fingerprint([salt, isText ? foldWhole(value) : value]),
          shown: isText ? shown : shorten(shown, SHOWN.reading),
        },
      ],
    ];
  };
  const calls = clean.calls.map(({ name, arguments: given }) => `${name}(${asText(given)})`);
  return {
    aspects: Object.fromEntries(aspects.flatMap(read)),
    text: shorten([clean.error, clean.text, ...calls].filter(Boolean).join('\n'), SHOWN.answer),
    failed,
  };
}

export function shownQuestion(sent: readonly JsonObject[]): string {
  return shorten(lastQuestion(scrub(sent)), SHOWN.answer);
}
