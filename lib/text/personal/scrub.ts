// Personal data in JSON values, where each text is read together with the name of its field.
import { isObject, isTooDeep, type JsonObject, parseExact, tryJson } from '../../core/json.ts';
import { type Candidate, findCandidates, personalAmong, replaced } from './find.ts';
import { type PersonalMatch, type PersonalValue, STAND_IN } from './kinds.ts';
import { fieldWords, readField } from './labels.ts';
import { plainView } from './plain.ts';

/** `field` is in words, and undefined for a text that is itself the name of a field. */
type Finder = (text: string, field?: string) => PersonalMatch[];

/** Times and amounts, wherever the word stands in the name. */
const MEASURE = /\b(?:time(?:stamp)?|date|created|updated|expire[sd]?|at$|ts|amount|price|total|balance)\b/;
/** These say what they are only together with the field that holds them, as in `card.number`. */
const PART = /^(?:number|no|value|name|first|last|full|line|text|home|work)$/;
const OF_A_PERSON =
  /\b(?:phone|mobile|e ?mail|national|birth|dob|cvv|gender|(?:customer|user|patient) id)|^(?:address|password)$|موبایل|تلفن|آدرس|کد ?ملی/;
/** What gives a message or a row its form, whatever a person is called. */
const STRUCTURE = /^(?:role|type|side|stop|model|id|tool call id)$/;
const LONGEST_FIELD = 80;

/** The names of fields, and values such as a role or a system prompt, come again in every row. */
const REMEMBERED = { entries: 2000, length: 2000 };

function remembering<T>(read: (text: string, field?: string) => T): (text: string, field?: string) => T {
  const known = new Map<string, T>();
  return (text, field = '') => {
    if (text.length > REMEMBERED.length) return read(text, field);
    const key = `${field}:${text}`;
    const result = known.get(key) ?? read(text, field);
    if (known.size >= REMEMBERED.entries) known.clear();
    known.set(key, result);
    return result;
  };
}

const wordsIn = remembering((name) => fieldWords(name.slice(-LONGEST_FIELD)));

function fieldIn(object: JsonObject, name: string, outer: string): string {
  const words = wordsIn(name);
  // Tools and products have names too.
  if (/^(?:name|family|نام|اسم)$/.test(words) && Object.keys(object).some((key) => OF_A_PERSON.test(wordsIn(key))))
    return 'full name';
  if (outer === 'name' && /^(?:first|last)$/.test(words)) return `${words} name`;
  if (words === 'name') return `${outer.replace(/s$/, '')} name`.trim();
  return PART.test(words) && outer ? outer : words;
}

function mapTexts(value: unknown, change: (text: string, field?: string) => string, field = ''): unknown {
  if (Array.isArray(value)) return value.map((entry) => mapTexts(entry, change, field));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([name, entry]) => [
        change(name),
        mapTexts(entry, change, fieldIn(value, name, field)),
      ]),
    );
  if (typeof value === 'number') {
    const changed = change(String(value), field);
    return changed === String(value) ? value : changed;
  }
  if (typeof value !== 'string') return value;
  // Tool arguments and results are JSON in a string, which must stay valid.
  const inner = /^\s*[[{]/.test(value) && tryJson(value) !== undefined ? parseExact(value) : undefined;
  if (inner === undefined || isTooDeep(inner)) return change(value, field);
  const changed = JSON.stringify(mapTexts(inner, change, field));
  return changed === JSON.stringify(inner) ? value : changed;
}

const candidatesInField = remembering((text, field = ''): Candidate[] => {
  const whole = readField(field, text);
  if (whole) return [{ ...whole, start: 0, end: text.length, called: 'personal' }];
  if (!field || text.startsWith('data:')) return findCandidates(text);
  const label = `${field}${MEASURE.test(field) ? ' amount' : ''}: `;
  return findCandidates(label + text)
    .filter(({ start }) => start >= label.length)
    .map((match) => ({ ...match, start: match.start - label.length, end: match.end - label.length }));
});

/** How a value that was recognised in one place may stand in another, with no label to give it away. */
function bareSpellings({ kind, value }: PersonalValue): string[] {
  if (kind === 'PHONE') return [value.slice(-10)];
  if (kind === 'NATIONAL_CODE') return [value, value.replace(/^00?/, '')];
  // A short code or a plain word would be found where it means something else.
  const isTelling = kind === 'NAME' ? /\p{L}{2}/u.test(value) : value.length >= 5 && /[\d\s]/.test(value);
  return isTelling && value.length <= 300 ? [plainView(value).plain] : [];
}

function findAgain(values: Iterable<PersonalValue>): Finder {
  const known = new Map([...values].flatMap((found) => bareSpellings(found).map((bare) => [bare, found] as const)));
  if (known.size === 0) return () => [];
  const spellings = [...known.keys()].sort((a, b) => b.length - a.length);
  const any = spellings.map((bare) => bare.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  const pattern = new RegExp(`${STAND_IN.source}|(?<![\\p{L}\\d]|\\d\\.)(?:${any})(?![\\p{L}\\d])`, 'gu');
  return (text, field) => {
    if (field === undefined || STRUCTURE.test(field) || text.startsWith('data:')) return [];
    const { plain, locate } = plainView(text);
    return [...plain.matchAll(pattern)].flatMap(({ 0: bare, index: start }) => {
      const found = known.get(bare);
      return found ? { ...found, ...locate({ start, end: start + bare.length }) } : [];
    });
  };
}

function candidatesIn(root: unknown): Candidate[] {
  const found: Candidate[] = [];
  mapTexts(root, (text, field) => {
    for (const candidate of candidatesInField(text, field)) found.push(candidate);
    return text;
  });
  return found;
}

/** What a JSON value or a text holds. */
export function personalDataIn(root: unknown): PersonalValue[] {
  const candidates = candidatesIn(root);
  return candidates.filter(personalAmong(candidates));
}

/**
 * A copy with `<PHONE_1>` and the like in place of personal data, in which `personalDataIn` finds nothing. One value
 * gets one stand-in throughout.
 */
export function scrub<T>(root: T): T {
  const seen = new Map<string, PersonalValue & { standIn: string }>();
  const counts: Record<string, number> = {};
  let scrubbed: unknown = root;
  const standIn = ({ kind, value }: PersonalMatch): string => {
    const key = `${kind} ${value}`;
    if (!seen.has(key)) {
      counts[kind] = (counts[kind] ?? 0) + 1;
      seen.set(key, { kind, value, standIn: `<${kind}_${counts[kind]}>` });
    }
    return seen.get(key)?.standIn ?? '';
  };
  const replace = (find: Finder): void => {
    scrubbed = mapTexts(scrubbed, (text, field) => replaced(text, find(text, field), standIn));
  };
  // Taking one value out can lay bare another that touched it.
  for (;;) {
    const candidates = candidatesIn(scrubbed);
    const isPersonal = personalAmong(candidates);
    if (!candidates.some(isPersonal)) return scrubbed as T;
    replace((text, field) => candidatesInField(text, field).filter(isPersonal));
    replace(findAgain(seen.values()));
  }
}
