import { InputError } from '../../core/errors.ts';
import { canonicalJson } from '../../core/hash.ts';
import { asObjects, asText, leaves } from '../../core/json.ts';
import { suggest } from '../../core/nearest.ts';
import { contentText } from '../../model/messages.ts';
import { quote } from '../../text/display.ts';
import { fold } from '../../text/fold.ts';
import { detectLanguage, isMixed } from '../../text/language.ts';
import { PERSONAL_NAMES, STAND_IN } from '../../text/personal/kinds.ts';
import { personalDataIn, scrub } from '../../text/personal/scrub.ts';
import { foldValues, isSameAnswer } from '../../text/phrases.ts';
import type { DatasetCase, Inspection } from '../load.ts';
import { awaitsReview } from '../row.ts';
import { nearDuplicates } from './similar.ts';

const SEVERITIES = {
  schema: 'error',
  duplicate_id: 'error',
  duplicate: 'error',
  conflicting_labels: 'error',
  personal_data: 'error',
  maybe_personal: 'warning',
  near_miss: 'warning',
  layout: 'warning',
  near_duplicate: 'warning',
  nothing_to_check: 'warning',
  no_provenance: 'warning',
  too_clean: 'warning',
} as const;

export interface LintFinding {
  kind: keyof typeof SEVERITIES;
  severity: 'error' | 'warning';
  line?: number;
  message: string;
}

/** Which fields of `item` the model is given, and which hold the ground truth. */
export interface Roles {
  input: string[];
  label: string[];
}

export interface LintReport {
  rows: number;
  fields: Roles;
  findings: LintFinding[];
  coverage: Record<string, Record<string, number>>;
}

type Found = Omit<LintFinding, 'severity'>;

/** In characters: shorter than a sentence, and longer than a paragraph. Real traffic has both. */
const SHORT_INPUT = 10;
const LONG_INPUT = 500;
/** A good suite may well lack half of the six marks of real traffic, so it takes more to warn. */
const MAX_LACKING = 3;

/** In English, Persian and Arabic, spelt as `fold` spells. */
const LABEL_WORDS =
  /label|intent|expect|reference|answer|gold|target|category|relevant|برچسب|پاسخ|جواب|انتظار|مرجع|دسته|^(?:نیت|قصد|هدف)|صحیح|[اإ]جاب[ةه]|متوقع|تصنیف|فئ[ةه]|تسمی[ةه]/;

export function looksLikeLabel(field: string): boolean {
  return LABEL_WORDS.test(fold(field));
}

function guessRoles(cases: readonly DatasetCase[], given: Partial<Roles>): Roles {
  const names = [...new Set(cases.flatMap(({ row }) => Object.keys(row.item)))];
  const unknown = [...(given.input ?? []), ...(given.label ?? [])].find((name) => !names.includes(name));
  if (unknown && cases.length > 0)
    throw new InputError(`No row has the field "${unknown}". ${suggest(unknown, names)}`);
  const label = given.label ?? names.filter((name) => looksLikeLabel(name) && !given.input?.includes(name));
  const others = names.filter((name) => !label.includes(name));
  // The input is a field that holds several words in some row. Ids, dialects and the like never do.
  const wordy = others.filter((name) =>
    cases.some(({ row }) => leaves(row.item[name]).some((leaf) => typeof leaf === 'string' && /\S\s+\S/.test(leaf))),
  );
  return { input: given.input ?? (wordy.length > 0 ? wordy : others), label };
}

function joinFields({ row }: DatasetCase, names: readonly string[]): string {
  return names
    .flatMap((name) => leaves(row.item[name]))
    .map(asText)
    .join('\n')
    .trim();
}

/** What the user wrote: of a conversation only the user's turns, and no stand-in for personal data. */
function userWords({ row }: DatasetCase, names: readonly string[]): string {
  const words = (value: unknown): unknown[] => {
    const turns = asObjects(value).filter(({ role }) => typeof role === 'string');
    return turns.length > 0
      ? turns.filter(({ role }) => role === 'user').map(({ content }) => contentText(content))
      : leaves(value);
  };
  return names
    .flatMap((name) => words(row.item[name]))
    .map(asText)
    .join('\n')
    .split(STAND_IN)
    .join(' ')
    .trim();
}

/** A case's label as it may be printed. */
function shownLabel({ row }: DatasetCase, names: readonly string[]): string {
  const item = scrub(Object.fromEntries(names.map((name) => [name, row.item[name]])));
  return leaves(item).map(asText).join('\n').trim();
}

function repeats(cases: readonly DatasetCase[], roles: Roles): Found[] {
  const firsts = new Map<string, DatasetCase>();
  const distinct: { entry: DatasetCase; folded: string }[] = [];
  const found: Found[] = [];
  for (const entry of cases) {
    const { tool_results, follow_ups, simulated_user, files, sample } = entry.row;
    const text = joinFields(entry, roles.input);
    const folded = foldValues(text);
    // The same words with other tool results or turns are another case. Inputs that fold to nothing, such as "" and
    // " ", are compared as they are written.
    const key = canonicalJson([
      folded || roles.input.map((name) => entry.row.item[name]),
      tool_results,
      follow_ups,
      simulated_user,
      files,
    ]);
    const first = firsts.get(key);
    if (!first) {
      firsts.set(key, entry);
      if (folded && !tool_results && !files && !sample) distinct.push({ entry, folded });
      continue;
    }
    const [theirs, ours] = [joinFields(first, roles.label), joinFields(entry, roles.label)];
    const conflict = theirs !== '' && ours !== '' && !isSameAnswer(theirs, ours);
    // One input with different recorded answers is no duplicate: a label file rates several answers to it.
    if (!conflict && canonicalJson(sample) !== canonicalJson(first.row.sample)) continue;
    const message = conflict
      ? `the same input as line ${first.line}, labelled ${quote(shownLabel(entry, roles.label), 60)} here and ${quote(shownLabel(first, roles.label), 60)} there`
      : `a duplicate of line ${first.line}`;
    found.push({ kind: conflict ? 'conflicting_labels' : 'duplicate', line: entry.line, message });
  }
  const near = nearDuplicates(distinct.map(({ folded }) => folded)).flatMap((other, index): Found[] =>
    other === undefined
      ? []
      : [
          {
            kind: 'near_duplicate',
            line: distinct[index]?.entry.line,
            message: `nearly the same input as line ${distinct[other]?.entry.line}`,
          },
        ],
  );
  return [...found, ...near];
}

function personalFindings({ row, line, others }: DatasetCase): Found[] {
  // The hash in a mined row's id can be all digits.
  const scanned = { ...row, owner: undefined, case_id: String(row.case_id).replace(/^mined-[\da-f]{12}$/, '') };
  return [...Map.groupBy(personalDataIn([scanned, others]), ({ kind }) => kind)].map(([kind, values]) =>
    values.every(({ doubtful }) => doubtful)
      ? { kind: 'maybe_personal', line, message: `may hold ${PERSONAL_NAMES[kind]}` }
      : { kind: 'personal_data', line, message: `holds what looks like ${PERSONAL_NAMES[kind]}` },
  );
}

function rowFindings(entry: DatasetCase, roles: Roles): Found[] {
  const { row, line } = entry;
  const found = personalFindings(entry);
  if (awaitsReview(row)) found.push({ kind: 'nothing_to_check', line, message: 'awaits review, so it does not run' });
  else if (
    !row.assert?.length &&
    !row.follow_ups?.some((turn) => typeof turn !== 'string' && turn.assert?.length) &&
    !row.rubric &&
    !row.human_rating &&
    roles.label.every((name) => (row.item[name] ?? '') === '')
  ) {
    found.push({
      kind: 'nothing_to_check',
      line,
      message: 'has nothing to check: no label, "assert" or "rubric". If a field is the label, name it with --label',
    });
  }
  const missing = (['source', 'owner'] as const).filter((name) => !row[name]);
  return missing.length > 0
    ? [...found, { kind: 'no_provenance', line, message: `has no ${missing.map((name) => `"${name}"`).join(' or ')}` }]
    : found;
}

function tooClean(cases: readonly DatasetCase[], texts: readonly string[]): Found[] {
  const lacking = Object.entries({
    'an empty or very short input': texts.some((text) => text.length < SHORT_INPUT),
    'a long input': texts.some((text) => text.length > LONG_INPUT),
    'mixed scripts': texts.some(isMixed),
    'pasted code or logs': texts.some((text) => /[{}<>]/.test(text)),
    'a high-risk case': cases.some(({ row }) => row.risk_level === 'high'),
    'a case from an incident': cases.some(({ row }) => row.added_after_incident),
  }).flatMap(([name, present]) => (present ? [] : [name]));
  return lacking.length > MAX_LACKING
    ? [
        {
          kind: 'too_clean',
          message: `the suite is too clean to stand for real traffic. It lacks ${lacking.join(', ')}`,
        },
      ]
    : [];
}

function countValues(values: readonly string[]): Record<string, number> {
  const counts = [...Map.groupBy(values, (value) => value)].map(([value, same]) => [value, same.length] as const);
  return Object.fromEntries(counts.sort(([, a], [, b]) => b - a));
}

export function lint({ cases, problems, warnings }: Inspection, given: Partial<Roles>): LintReport {
  const fields = guessRoles(cases, given);
  const texts = cases.map((entry) => userWords(entry, fields.input));
  const found = [
    ...problems,
    ...warnings,
    ...repeats(cases, fields),
    ...cases.flatMap((entry) => rowFindings(entry, fields)),
    ...tooClean(cases, texts),
  ];
  const coverage = {
    language: countValues(texts.map((text) => (isMixed(text) ? 'mixed' : detectLanguage(text)))),
    label: countValues(cases.map((entry) => shownLabel(entry, fields.label.slice(0, 1)) || 'none')),
    risk: countValues(cases.map(({ row }) => row.risk_level ?? 'low')),
    source: countValues(cases.map(({ row }) => row.source ?? 'none')),
    tag: countValues(cases.flatMap(({ row }) => row.tags ?? [])),
  };
  return {
    rows: cases.length,
    fields,
    findings: found.map((finding) => ({ severity: SEVERITIES[finding.kind], ...finding })),
    coverage,
  };
}
