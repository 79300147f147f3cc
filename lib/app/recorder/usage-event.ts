// A Chat stream has its usage only on request. The recorder asks for it, and a program that did not ask never sees it.
import { asObject, asObjects, tryJson } from '../../core/json.ts';

const AFTER_EVENT = /(?<=\n\r?\n)/;

/** Such an event breaks the usual `chunk.choices[0]`. */
function isUsageAlone(event: string): boolean {
  const { usage, choices, error } = asObject(tryJson(event.replace(/^data:/m, '')));
  return Boolean(usage) && !error && asObjects(choices).length === 0;
}

/** Takes that event out of bytes that come in pieces. Each other event is passed on as soon as it is whole. */
export function usageFilter(): (piece: Buffer, isLast: boolean) => Buffer {
  let held = '';
  return (piece, isLast) => {
    // Latin-1 maps each byte to one character and back, so a letter that is split between pieces stays whole.
    const events = (held + piece.toString('latin1')).split(AFTER_EVENT);
    held = isLast || /\n\r?\n$/.test(events.at(-1) ?? '') ? '' : (events.pop() ?? '');
    return Buffer.from(events.filter((event) => !isUsageAlone(event)).join(''), 'latin1');
  };
}
