import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { json, text } from '../../index.ts';
import { valuesIn } from '../../lib/trajectory/grounding.ts';

const outcome = async (check, output, config) =>
  (await check(output, { config, vars: {}, test: {}, providerResponse: { output } })).metadata.outcome;

/** `maybe` fails both ways: it is not the plain reading, and it is a possible one. */
async function found(output, value) {
  const [has, lacks] = [
    await outcome(text, output, { contains: value }),
    await outcome(text, output, { notContains: value }),
  ];
  return { 'pass fail': 'yes', 'fail pass': 'no', 'fail fail': 'maybe' }[`${has} ${lacks}`];
}

test.each([
  ['۱۲/۵ درصد', { yes: [12.5, '۱۲٫۵ درصد', '۱۲/۵'], no: ['۵ درصد', 5, 12] }],
  ['امتیاز ۴/۵', { yes: [4.5, '4/5'], maybe: [4, 5] }],
  ['rated 4/5', { yes: [4, 5, '۴/۵'], maybe: [4.5] }],
  ['۲۵۰.۰۰۰ تومان', { yes: [250000, '250,000', '250.000'], no: [250] }],
  ['۱.۲۵۰.۰۰۰', { yes: [1250000], no: [250, 1.25, 1250] }],
  ['۱/۲۵۰/۰۰۰ ریال', { yes: [1250000], no: [250] }],
  ['۱،۲۵۰،۰۰۰', { yes: [1250000], no: [250] }],
  ['١٫٢٥٠ ريال', { yes: [1.25], no: [1250] }],
  ['it weighs 1.250 kg', { yes: [1.25, '1.250'], maybe: [1250], no: [250] }],
  ['1.250,5 or 1 250 000', { yes: [1250.5, 1250000], no: [250, 5] }],
  ['12,5 km', { yes: [12.5], maybe: [12, 5] }],
  ['[1,250]', { yes: [1, 250], maybe: [1250] }],
  ['₹12,50,000', { yes: [1250000], no: [50] }],
  ['$1{,}250$ and 3\\,500', { yes: [1250, 3500], no: [250, 500] }],
  ['about .5 of it', { yes: [0.5], no: [5] }],
  ['1.2e3 and 3×10⁻²', { yes: [1200, 0.03], no: [1.2, 3, 10] }],
  ['10² and 1½', { yes: ['10^2'], no: [102, 11, 10] }],
  ['12 m²', { yes: [12, 'm2'] }],
  ...['\\boxed{-7}', '–7', '[−7]', '“‐7”', '**-7**', '-**7**', '\u200E−۷', '-$7', '۷- درجه', '≈－７', 'x = − 7'].map(
    (output) => [output, { yes: [-7], no: [7] }],
  ),
  ...['5–7', 'ORD-7', '10%-7%', '9 − 7', '- 7 days', '(a)-7'].map((output) => [output, { yes: [7], no: [-7] }]),
  ['۱۴۰۵/۰۹/۱۴ ساعت ۱۰:۳۰', { yes: ['1405/09/14', '1405/09', 1405, '10:30'], no: [1405.09, 9.14, 10.3, -14] }],
  ['on 2027-03-16', { yes: ['2027-03-16', 2027], no: [-16, -3] }],
  ['v1.2.3 at 10.0.0.1', { yes: ['1.2.3', '10.0.0.1'], no: [1.2, 10] }],
  ['call +98 912 345 6789', { yes: ['912 345 6789'], no: [912345] }],
  ['code 1234567890123456789', { yes: ['1234567890123456789'], no: ['1234567890123456788'] }],
])('in %s', async (output, expected) => {
  for (const [answer, values] of Object.entries(expected))
    for (const value of values) expect([value, await found(output, value)]).toEqual([value, answer]);
});

test.each([
  [1250, ['۱٬۲۵۰', '1,250.00', '**1,250**.', '+1250', '۱.۲۵۰'], ['1.250', '-1250', '1250%', '12500']],
  ['12.50', ['12.5', '۱۲/۵'], ['125']],
  [102, ['۱۰۲'], ['10²']],
  [7, ['- 7'], ['۷-', '–7', '007']],
  ['A', ['a.', '**A**', '(A)'], ['A-', 'A–', 'A+', 'A*', '**A-**']],
  ['A-', ['A−', '**A-**.'], ['A']],
  ['Python 3.1', ['python ۳.۱'], ['Python 3.10']],
])('what equals %s', async (value, same, others) => {
  for (const output of [...same, ...others])
    for (const config of [{ equals: value }, { oneOf: ['x', value] }])
      expect([output, await outcome(text, output, config)]).toEqual([output, same.includes(output) ? 'pass' : 'fail']);
});

const persian = (written) => written.replace(/\d/g, (digit) => '۰۱۲۳۴۵۶۷۸۹'[digit]);
const inLocale = (locale) => (value) => new Intl.NumberFormat(locale).format(value);
const byHand = (group, point) => (value) =>
  value.toLocaleString('en').replace(/[,.]/g, (mark) => (mark === ',' ? group : point));
const SPELLINGS = [
  ...['en-US', 'en-IN', 'fa-IR', 'ar-EG', 'ar-MA', 'de-DE', 'de-CH', 'fr-FR', 'sv-SE'].map(inLocale),
  String,
  byHand('{,}', '.'),
  ...[byHand(',', '/'), byHand('.', '/'), byHand('،', '٫'), byHand('', '/')].map(
    (spell) => (value) => persian(spell(value)),
  ),
];

test('a value in any usual spelling is itself and no neighbour, to every check', async () => {
  const value = fc.tuple(
    fc.integer({ min: -2e9, max: 2e9 }),
    fc.constantFrom(1, 1e3, 1e6),
    fc.constantFrom(1, 10, 100),
  );
  await fc.assert(
    fc.asyncProperty(value, fc.constantFrom(...SPELLINGS), async ([digits, shorter, scale], spell) => {
      const said = Math.trunc(digits / shorter) / scale || 1;
      const output = `مبلغ ${spell(said)} ${Number.isInteger(said) ? 'تومان' : 'درصد'} است.`;
      const parts = Math.abs(said).toLocaleString('en').split(/\D/).map(Number);
      const neighbours = [-said, said + 1, Number(`${said}e1`), Number(`${said}e-3`), ...parts].filter(
        (each) => each !== said,
      );
      const answer = JSON.stringify({ total: output });
      const fields = (each) => ({ fields: { total: output.replace(spell(said), String(each)) } });
      const checks = async (each) => [await found(output, each), valuesIn(output, false)(each)];
      expect([output, await checks(said), await outcome(json, answer, fields(said))]).toEqual([
        output,
        ['yes', true],
        'pass',
      ]);
      for (const other of neighbours)
        expect([output, other, await checks(other)]).toEqual([output, other, ['no', false]]);
    }),
    { numRuns: 400 },
  );
});

test.each([
  ['{"id": 1234567890123456789}', { fields: { id: '1234567890123456789' } }, 'pass'],
  ['{"id": 1234567890123456788}', { fields: { id: '1234567890123456789' } }, 'fail'],
  ['{"id": 1234567890123456789}', { fields: { id: '1234567890123456800' } }, 'fail'],
  ['{"id": -1234567890123456789}', { fields: { id: '-1234567890123456789' } }, 'pass'],
  ['{"id": 1234567890123456789}', { schema: { properties: { id: { type: 'integer' } } } }, 'pass'],
  ['{"id": 1234567890123456789}', { schema: { properties: { id: { type: 'string' } } } }, 'fail'],
  ['{"id": 1234567890123456788}', { fields: { id: Number('1234567890123456789') } }, 'error'],
  ['{"mass": 6.022e23}', { fields: { mass: 6.022e23 } }, 'pass'],
])('%s with %j is a %s', async (output, config, expected) =>
  expect(await outcome(json, output, config)).toBe(expected),
);
