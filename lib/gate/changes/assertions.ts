// What differs in the assertions of one case, and which edits plainly ask for less.
import { canonicalJson } from '../../core/hash.ts';
import { asNumber, asObject, type JsonObject, toList, tryJson } from '../../core/json.ts';
import type { Case, DeclaredAssertion } from '../../model/case.ts';
import type { WeighedChange } from './change.ts';

/** Promptfoo's assertions whose threshold is the most that is allowed. Any other's is the least. */
const CEILINGS = /^(cost|latency|levenshtein|perplexity|similar:euclidean)$/;
/** Lists in which each entry is one more demand, and lists in which each is one more way to pass. */
const DEMANDS = /^(i?contains-all|not-i?contains-any|contains|notContains|matches|calls|forbidden|cites|canaries)$/;
const CHOICES = /^(i?contains-any|not-i?contains-all|oneOf)$/;

function isShortened(before: unknown, after: unknown): boolean {
  const [old = [], now = []] = [before, after].map((list) => toList(list).map(canonicalJson));
  return now.length < old.length && now.every((entry) => old.includes(entry));
}

function listLoosens(name: string, before: unknown, after: unknown): boolean {
  if (before === undefined) return false;
  return (DEMANDS.test(name) && isShortened(before, after)) || (CHOICES.test(name) && isShortened(after, before));
}

function limitLoosens(isCeiling: boolean, before: unknown, after: unknown): boolean {
  const [old, now] = [asNumber(before), asNumber(after)];
  return old !== undefined && (now === undefined || (isCeiling ? now > old : now < old));
}

function configLoosens(before: JsonObject, after: JsonObject): boolean {
  return (
    isShortened(Object.keys(before), Object.keys(after)) ||
    (Boolean(after.ignoreThinking) && after.ignoreThinking !== before.ignoreThinking) ||
    Object.entries(before).some(([name, value]) =>
      /^(min|max)[A-Z]/.test(name)
        ? limitLoosens(name.startsWith('max'), value, after[name])
        : listLoosens(name, value, after[name]),
    )
  );
}

/** `weighted` says that the case passes on its score, so a weight moved either way may carry a failure. */
function editLoosens(old: DeclaredAssertion, now: DeclaredAssertion, weighted: boolean): boolean {
  const [before = {}, after = {}] = [old, now].map(({ text }) => asObject(tryJson(text)));
  const type = String(before.type);
  const isCeiling = CEILINGS.test(type.replace(/^not-/, '')) !== type.startsWith('not-');
  return (
    ((weighted || old.outvotable === true) && (before.weight ?? 1) !== (after.weight ?? 1)) ||
    limitLoosens(isCeiling, before.threshold, after.threshold) ||
    (type === after.type && listLoosens(type, before.value, after.value)) ||
    configLoosens(asObject(before.config), asObject(after.config))
  );
}

/** Its text, with what the set around it does to it. */
function described({ text, decides, outvotable }: DeclaredAssertion): string {
  if (!decides) return `${text}, deciding nothing`;
  return outvotable ? `${text}, in a set that may pass without it` : text;
}

function weighChange(old: DeclaredAssertion, now: DeclaredAssertion | undefined, weighted: boolean): WeighedChange {
  // A set that loses its threshold asks for all its members, and each of those is compared itself.
  const isMissed = !now && asObject(tryJson(old.text)).type !== 'assert-set';
  const asksLess = now && (!now.decides || (now.outvotable && !old.outvotable) || editLoosens(old, now, weighted));
  return {
    change: { kind: 'check', name: old.name, before: described(old), after: now && described(now) },
    weakens: old.decides && (isMissed || asksLess) ? 'removed_check' : undefined,
  };
}

/** Takes the first entry that fits out of the list. */
function take<T>(entries: T[], fits: (entry: T) => boolean): T | undefined {
  const index = entries.findIndex(fits);
  return index < 0 ? undefined : entries.splice(index, 1)[0];
}

/** Assertions pair by what they say, so a new name is no change, and then by name, so an edit is no removal. */
export function assertionChanges(before: Case, after: Case): WeighedChange[] {
  if (before.assertions === after.assertions) return [];
  const spare = [...after.assertions];
  const gone = before.assertions.filter((old) => !take(spare, (now) => described(now) === described(old)));
  const edits = gone.map((old) => {
    const now = take(spare, ({ text }) => text === old.text) ?? take(spare, ({ name }) => name === old.name);
    return weighChange(old, now, after.threshold !== undefined);
  });
  return [
    ...edits,
    ...spare.map((now): WeighedChange => ({ change: { kind: 'check', name: now.name, after: described(now) } })),
  ];
}
