// A gateway may repeat the key in a reply, and the program must never see it.

/** A shorter text is no real key, and may well be a part of an ordinary word. */
const SHORTEST_KEY = 8;

export function replaceKey(text: string, apiKey: string, replacement = '[key]'): string {
  return apiKey.length >= SHORTEST_KEY || text === apiKey ? text.replaceAll(apiKey, replacement) : text;
}

/** Takes the key out of bytes that come in pieces. Only an end that could start the key waits for the next piece. */
export function keyFilter(apiKey: string): (piece: Uint8Array, isLast?: boolean) => Buffer {
  let held = '';
  return (piece, isLast = false) => {
    // Latin-1 maps each byte to one character and back, so a letter that is split between pieces stays whole.
    const text = replaceKey(held + Buffer.from(piece).toString('latin1'), apiKey);
    let length = isLast ? 0 : Math.min(apiKey.length - 1, text.length);
    while (length > 0 && !text.endsWith(apiKey.slice(0, length))) length--;
    held = text.slice(text.length - length);
    return Buffer.from(text.slice(0, text.length - length), 'latin1');
  };
}
