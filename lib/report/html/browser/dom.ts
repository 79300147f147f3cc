export function byId<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** What was given to `page` as its `data`. */
export function pageData<Data>(): Data {
  return JSON.parse(byId('data').textContent);
}

/** A sentence of the page's language, with each `{name}` filled in by a number in that language's digits. */
export function filledIn(sentence: string, numbers: Record<string, number>): string {
  return sentence.replace(
    /\{(\w+)\}/g,
    (_, name) => numbers[name]?.toLocaleString(document.documentElement.lang) ?? '',
  );
}
