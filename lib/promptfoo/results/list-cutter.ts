import { tryJson } from '../../core/json.ts';

/** Where the string that opens at `start` closes, or -1 when that is past the end of the text. */
function closingQuote(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); ; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text[before] === '\\') before--;
    if (end < 0 || (end - before) % 2 === 1) return end;
  }
}

/**
 * The object that opens at `start`, when its layout shows its end: it fills one line, or it closes at its own indent.
 * That saves looking at each of its characters. Only the right guess can be parsed.
 */
function objectByLayout(text: string, start: number): { json: string; value: unknown } | undefined {
  const lineEnd = text.indexOf('\n', start);
  if (lineEnd < 0) return undefined;
  const indent = text.slice(text.lastIndexOf('\n', start), start);
  if (!/^\n[ \t]*$/.test(indent)) return undefined;
  const isSpread = lineEnd - start <= '{\r'.length;
  const closing = isSpread ? text.indexOf(`${indent}}`, start) + indent.length : text.lastIndexOf('}', lineEnd);
  const json = text.slice(start, closing + 1);
  const value = closing > start ? tryJson(json) : undefined;
  return value === undefined ? undefined : { json, value };
}

/** `value` is there when the object has been parsed already. */
type Cut = [list: string, json: string, value?: unknown];

/**
 * Cuts the objects out of a document's long lists as its text streams by, so that `JSON.parse` can read each of them,
 * and then the outline that is left. It checks no syntax itself. Streaming parsers take over twice the CPU.
 */
export class ListCutter {
  /** The document so far, with a 0 in place of each object that was cut out. */
  outline = '';
  /** An unfinished object or string. */
  pending = '';
  readonly #lists: readonly string[];
  /** The key of each open bracket, outside the objects that are cut. */
  readonly #keys: string[] = [];
  #key = '';
  #list: string | undefined;
  #depthInObject = 0;
  #scanned = 0;

  /** `lists` are paths of at most two keys, such as `results.results`. */
  constructor(lists: readonly string[]) {
    this.#lists = lists;
  }

  get depth(): number {
    return this.#keys.length + this.#depthInObject;
  }

  write(chunk: string): Cut[] {
    const text = this.pending + chunk;
    const cut: Cut[] = [];
    const marks = /["{}[\]]/g;
    let [from, stop, outline] = [0, text.length, ''];
    for (marks.lastIndex = this.#scanned; marks.test(text); ) {
      const at = marks.lastIndex - 1;
      const mark = text[at];
      if (mark === '"') {
        const end = closingQuote(text, at);
        if (end < 0) stop = at;
        else if (this.#depthInObject === 0) this.#key = text.slice(at + 1, end);
        marks.lastIndex = end < 0 ? text.length : end + 1;
      } else if (this.#depthInObject > 0) {
        this.#depthInObject += mark === '{' || mark === '[' ? 1 : -1;
        if (this.#depthInObject > 0) continue;
        cut.push([this.#list ?? '', text.slice(from, at + 1)]);
        from = at + 1;
      } else if (mark === '{' && this.#list) {
        outline += `${text.slice(from, at).trim()} 0 `;
        const whole = objectByLayout(text, at);
        if (whole) cut.push([this.#list, whole.json, whole.value]);
        from = at + (whole?.json.length ?? 0);
        if (whole) marks.lastIndex = from;
        else this.#depthInObject = 1;
      } else this.#step(mark);
    }
    const kept = this.#depthInObject > 0 ? from : stop;
    // Copied, because a slice would keep the whole chunk alive.
    this.outline += structuredClone(outline + text.slice(from, kept));
    this.pending = text.slice(kept);
    this.#scanned = stop - kept;
    return cut;
  }

  #step(bracket: string | undefined): void {
    if (bracket === '{' || bracket === '[') this.#keys.push(this.#key);
    else this.#keys.pop();
    const path = bracket === '[' && this.#keys.length <= 3 ? this.#keys.slice(1).join('.') : undefined;
    this.#list = this.#lists.find((list) => list === path);
    this.#key = '';
  }
}
