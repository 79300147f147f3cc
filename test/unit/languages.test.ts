import { describe, expect, test } from 'vitest';
import { LANGUAGES } from '../../lib/report/languages/index.ts';

const { en, ...others } = LANGUAGES;
const fall = { rate: 0.5, interval: [0.2, 0.8] };
const spend = { calls: 2, usd: 0.5, unpriced: 1 };
const side = { passes: 1, trials: 2, all: [], screen: [], fresh: [] };
const changes = [{ kind: 'policy', name: '1', before: '2', after: '3' }];
/** Every field that any finding or note reads. None holds a letter, so each word in a sentence is the language's own. */
const FIELDS = {
  ...{ effect: 'block', cases: [{ id: '1', baseline: side, candidate: side }], fall, falls: [fall], changes, spend },
  ...{
    measure: { kind: 'pass' },
    remedy: 'run_check',
    side: 'candidate',
    approval: { case_id: '1', by: '2', reason: '3' },
  },
  ...Object.fromEntries('metric slice commonest message field path text tag ref'.split(' ').map((name) => [name, '1'])),
  ...Object.fromEntries('ids names files known'.split(' ').map((name) => [name, ['1']])),
  ...Object.fromEntries(
    'rate floor limit value errors total count ran baseline candidate caseRate before after'
      .split(' ')
      .map((name) => [name, 1]),
  ),
};
const each = (rule, field, values) => values.map((value) => ({ rule, [field]: value }));
const FINDINGS = [
  ...each('case', 'kind', ['confirmed', 'unsettled', 'edited', 'strict', 'added']),
  ...['suite', 'slice'].flatMap((rule) => each(rule, 'kind', ['confirmed', 'unsettled', 'edited', 'strict'])),
  ...each('limit', 'option', ['maxCostUsd', 'maxCostIncrease', 'maxP95LatencyMs', 'maxLatencyIncrease', 'maxFall']),
  ...each('review', 'kind', ['rejected', 'missing', 'not_run']),
  ...each('errors', 'kind', ['rate', 'ungraded']),
  ...each('input', 'kind', ['no_common_case', 'unknown_metric', 'unknown_slice']),
  ...each(
    'incomplete',
    'gap',
    ['halted', 'undrawn', 'partial_baseline'].map((kind) => ({ ...FIELDS, kind, reason: 'calls', cases: 1 })),
  ),
  ...'floor never_fail removed_case removed_check weakened_case loosened_policy removed_suite dependencies'
    .split(' ')
    .map((rule) => ({ rule })),
];

function leavesOf(value, path = ''): [string, unknown][] {
  return typeof value === 'object'
    ? Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${path}.${key}`))
    : [[path, value]];
}

/** Commands and options stand between direction marks, and stay as they are typed. */
const englishIn = (sentence) =>
  sentence.replace(/\u2066.*?\u2069|\{\w+\}/g, '').match(/[a-z]{2,} [a-z]{2,}|undefined|NaN/gi) ?? [];

describe.each(Object.entries(others))('%s', (_, language) => {
  test('has every sentence that English has, and leaves none in English', () => {
    const shapeOf = (words) =>
      leavesOf(words)
        .map(([path, leaf]) => `${path} ${typeof leaf}`)
        .sort();
    expect(shapeOf(language)).toEqual(shapeOf(en));
    expect(leavesOf(language).filter(([, leaf]) => typeof leaf === 'string' && englishIn(leaf).length > 0)).toEqual([]);
  });

  test.each(
    FINDINGS.map((finding) => [
      Object.values(finding)
        .map((part) => part.kind ?? part)
        .join(' '),
      finding,
    ]),
  )('says the finding "%s"', (_, finding) => {
    const [ours, english] = [language, en].map((words) =>
      words.findingSentence({ ...FIELDS, ...finding }, ({ id }) => id),
    );
    expect([englishIn(ours), ours.length > english.length / 3]).toEqual([[], true]);
  });

  test.each(Object.keys(en.notes).filter((kind) => kind !== 'text'))('says the note "%s"', (kind) => {
    const figures = kind === 'different_judges' ? { before: '1', after: '2' } : { fall: 0.1 };
    const sentence = language.notes[kind]({ ...FIELDS, ...figures, kind });
    expect([englishIn(sentence), sentence.length > 10]).toEqual([[], true]);
  });
});
