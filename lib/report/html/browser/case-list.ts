// The report's list of cases. The address holds its state, as `#CASE?filter=worse&search=words`.
import type { CaseEntry, ReportData } from '../../verdict/page-data.ts';
import { byId, filledIn } from './dom.ts';
import { highlight } from './highlight.ts';
import { searchPattern } from './search.ts';

/** So many cases are added to the page at a time. */
const PAGE = 100;
/** A search opens its first cases, so that the matches show. */
const OPENED_BY_SEARCH = 10;

interface State {
  anchor: string;
  filter: string;
  search: string;
}

function stateOfAddress(): State {
  const [anchor = '', query] = location.hash.slice(1).split('?');
  const parameters = new URLSearchParams(query);
  return {
    // Unlike `decodeURIComponent`, this takes a stray percent sign.
    anchor: new URLSearchParams(`case=${anchor.replace(/[+&]/g, encodeURIComponent)}`).get('case') ?? '',
    filter: parameters.get('filter') ?? '',
    search: parameters.get('search') ?? '',
  };
}

function toAddress({ anchor, ...rest }: State): string {
  const query = String(new URLSearchParams(Object.entries(rest).filter(([, value]) => value)));
  return `#${encodeURIComponent(anchor)}${query || !anchor ? `?${query}` : ''}`;
}

export function showCases({ cases, pictures }: ReportData): void {
  const [list, count, empty, more] = [byId('cases'), byId('count'), byId('empty'), byId('more')];
  const [filter, search] = [byId<HTMLSelectElement>('filter'), byId<HTMLInputElement>('search')];
  const shown = new WeakMap<Element, CaseEntry>();
  let waiting: CaseEntry[] = [];
  let pattern: RegExp | undefined;

  function add(entries: readonly CaseEntry[]): void {
    for (const entry of entries) {
      list.insertAdjacentHTML('beforeend', entry.markup);
      const element = list.lastElementChild as HTMLDetailsElement;
      element.open = pattern ? list.childElementCount <= OPENED_BY_SEARCH : entry.open;
      for (const image of element.querySelectorAll('img')) image.src = pictures[Number(image.dataset.picture)] ?? '';
      shown.set(element, entry);
    }
    const total = list.childElementCount;
    count.textContent = filledIn(count.dataset.sentence ?? '', { shown: total, found: total + waiting.length });
    empty.hidden = total > 0;
    more.hidden = waiting.length === 0;
    highlight(list.querySelectorAll('.own'), pattern);
  }

  function render(): void {
    const state = stateOfAddress();
    filter.value = state.filter;
    if (filter.selectedIndex < 0) filter.value = '';
    if (search.value !== state.search) search.value = state.search;
    pattern = searchPattern(state.search);
    const chosen = cases.find(({ anchor }) => anchor === state.anchor) ?? cases.find(({ id }) => id === state.anchor);
    waiting = cases.filter(
      ({ filters, text }) =>
        (!filter.value || filters.includes(filter.value)) && (!pattern || text.search(pattern) >= 0),
    );
    const first = waiting.splice(0, PAGE);
    // A case from further down is brought to the top, and not reached through all those before it.
    if (chosen && !first.includes(chosen)) first.unshift(chosen);
    waiting = waiting.filter((entry) => entry !== chosen);
    list.replaceChildren();
    add(first);
    const element = chosen && (list.children[first.indexOf(chosen)] as HTMLDetailsElement);
    byId('unknown').hidden = state.anchor === '' || chosen !== undefined;
    if (!byId('unknown').hidden) byId('unknown').focus();
    if (!element) return;
    element.open = true;
    element.querySelector('summary')?.focus({ preventScroll: true });
    element.scrollIntoView();
  }

  function narrow(isNewStep: boolean): void {
    const address = toAddress({ anchor: '', filter: filter.value, search: search.value });
    history[isNewStep ? 'pushState' : 'replaceState'](null, '', address);
    render();
  }

  filter.addEventListener('change', () => narrow(true));
  // One search is one step back, however many letters it has.
  search.addEventListener('input', () => narrow(stateOfAddress().search === ''));
  // Each of these two may hide itself, so it hands the focus on.
  more.addEventListener('click', () => {
    const first = list.childElementCount;
    add(waiting.splice(0, PAGE));
    list.children[first]?.querySelector('summary')?.focus();
  });
  empty.querySelector('a')?.addEventListener('click', (event) => {
    event.preventDefault();
    [filter.value, search.value] = ['', ''];
    narrow(true);
    search.focus();
  });
  list.addEventListener('click', ({ target }) => {
    const element = (target as Element).closest('summary')?.parentElement as HTMLDetailsElement | undefined;
    const anchor = element?.open ? '' : element && shown.get(element)?.anchor;
    if (anchor !== undefined) history.replaceState(null, '', toAddress({ ...stateOfAddress(), anchor }));
  });
  // A link to the case that the address already names changes no address, and must still lead there.
  document.querySelector('header')?.addEventListener('click', ({ target }) => {
    if (target instanceof HTMLAnchorElement && target.hash === location.hash) render();
  });
  addEventListener('hashchange', render);
  addEventListener('beforeprint', () => {
    for (const element of list.querySelectorAll<HTMLDetailsElement>('details.case'))
      element.open ||= shown.get(element)?.filters.includes('holding') === true;
  });
  render();
}
