const IMAGE = /data:image\/[\w.+-]+;base64,[\w+/=]+/g;
/** In characters. Failures have a budget of their own, so that passing cases cannot use up the room for their pictures. */
const BUDGETS = { passed: 4_000_000, failed: 16_000_000 };

/** Keeps the pictures in one file's inputs, each once, while there is room. */
export class ImageBudget {
  readonly #kept = new Map<string, string>();
  readonly #room = { ...BUDGETS };

  /** Takes the pictures out of a text. One for which there is no room is given as an empty string. */
  take(text: string, passed: boolean): { text: string; pictures: string[] } {
    const urls = text.match(IMAGE) ?? [];
    const pictures = urls.map((url) => this.#keep(url, passed ? 'passed' : 'failed'));
    return { text: text === urls[0] ? '' : text.replace(IMAGE, '…'), pictures };
  }

  #keep(url: string, budget: keyof typeof BUDGETS): string {
    if (!this.#kept.has(url) && url.length <= this.#room[budget]) {
      this.#room[budget] -= url.length;
      this.#kept.set(url, url);
    }
    return this.#kept.get(url) ?? '';
  }
}
