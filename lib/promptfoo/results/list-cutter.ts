/** Where the string that opens at `start` closes, or -1 when that is past the end of the text. */
function closingQuote(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); ; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text[before] === '\\') before--;
    if (end < 0 || (end - before) % 2 === 1) return end;
  }
}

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

  write(chunk: string): [list: string, json: string][] {
    const text = this.pending + chunk;
    const cut: [string, string][] = [];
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
        [from, this.#depthInObject] = [at, 1];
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
