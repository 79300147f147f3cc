import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { holdsCanary } from '../lib/text/canary.ts';
import { fold, foldWhole } from '../lib/text/fold.ts';
import { findPersonalData, scrub } from '../lib/text/personal-data.ts';
import { abstains, readsAsRefusal } from '../lib/text/wording.ts';
import { withIsoDates } from '../lib/transcript/dates.ts';

const inDigits = (text, zero) => text.replace(/\d/g, (digit) => String.fromCharCode(zero + Number(digit)));

describe('folding', () => {
  test.each([
    ['كيف', 'کیف'],
    ['۱۲۳', '123'],
    ['١٢٣', '123'],
    ['می‌شود', 'می شود'],
    ['می‌شود', 'میشود'],
    ['API‌ها', 'apiها'],
    ['مُحَمَّد', 'محمد'],
    ['ســـلام', 'سلام'],
    ['ﺳﻼﻡ', 'سلام'],
    ['\u200Fسلام\u2069', 'سلام'],
    ['**Hardware.**', 'hardware'],
    ['«سخت‌افزار»؟', 'سخت افزار'],
    ['خانهٔ', 'خانۀ'],
  ])('%s is %s', (a, b) => expect(foldWhole(a)).toBe(foldWhole(b)));

  test.each([
    ['آب', 'اب'],
    ['گل', 'کل'],
    ['پدر', 'بدر'],
    ['مسئول', 'مسیول'],
    ['كرة', 'كره'],
    ['résumé', 'resume'],
    ['-5', '5'],
    ['.5', '5'],
    ['C#', 'C'],
    ['1 2', '12'],
    ['not able', 'notable'],
    ['?', '!'],
  ])('%s is not %s', (a, b) => expect(foldWhole(a)).not.toBe(foldWhole(b)));

  const letters = [...'ابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهیآئؤأإء'];
  const word = fc.array(fc.constantFrom(...letters), { minLength: 1, maxLength: 8 });

  test('marks and variant letters never change a word, and different words stay different', () => {
    const noise = fc.constantFrom('', '\u200C', ' ', 'ـ', '\u064E', '\u0651', '\u200F');
    fc.assert(
      fc.property(word, word, fc.array(noise, { minLength: 8, maxLength: 8 }), (a, b, marks) => {
        const typed = a
          .map((letter) => ({ ی: 'ي', ک: 'ك' })[letter] ?? letter)
          .map((letter, index) => letter + marks[index]);
        expect(fold(typed.join(''))).toBe(fold(a.join('')));
        expect(fold(a.join('')) === fold(b.join(''))).toBe(a.join('') === b.join(''));
      }),
    );
  });
});

describe('dates', () => {
  test.each([
    '۱۴۰۵/۱۲/۲۵',
    '1405-12-25',
    '۲۵ اسفند ۱۴۰۵',
    '2027/3/16',
    '16 March 2027',
    'Mar 16th, 2027',
    '١٦ مارس ٢٠٢٧',
  ])('%s', (text) => expect(withIsoDates(text)).toBe('2027-03-16'));

  test.each(['01/02/2027', '1404/12/30', '2027-02-30'])('%s is left alone', (text) =>
    expect(withIsoDates(text)).toBe(text),
  );

  test('every Jalali day goes back to its Gregorian one', () => {
    const jalali = new Intl.DateTimeFormat('fa-IR', { timeZone: 'UTC' });
    const days = fc.date({ min: new Date('1950-01-01'), max: new Date('2090-01-01'), noInvalidDate: true });
    fc.assert(fc.property(days, (date) => withIsoDates(jalali.format(date)) === date.toISOString().slice(0, 10)));
  });
});

describe('personal data', () => {
  // All made up. The check digits are valid.
  const samples = [
    ['PHONE', '0912 345 6789'],
    ['PHONE', '+98-912-345-6789'],
    ['PHONE', '021-88776655'],
    ['PHONE', '+971 50 123 4567'],
    ['NATIONAL_CODE', '001-234567-9'],
    ['CARD', '4111 1111 1111 1111'],
    ['IBAN', 'IR06 2960 0000 0010 0324 2000 01'],
    ['IBAN', '062960000000100324200001'],
    ['IBAN', 'DE89 3704 0044 0532 0130 00'],
    ['EMAIL', 'user7@example.com'],
    ['KEY', 'aa-0123456789abcdefghij'],
  ];
  test.each(samples)('%s %s, in each digit script', (kind, text) => {
    for (const zero of [0x30, 0x660, 0x6f0])
      expect(scrub(`این ${inDigits(text, zero)}، است`)).toBe(`این <${kind}_1>، است`);
  });

  test.each([
    '0012345678',
    '4111 1111 1111 1112',
    'IR07 2960 0000 0010 0324 2000 01',
    '1405/09/14 10:30',
    '01a1f3c2-5b7e-7a10-9c44-091234567890',
    '1111111111',
    '3,900,000',
  ])('%s is none', (text) => expect(findPersonalData(text)).toEqual([]));

  test('one value keeps one stand-in, also as a number inside JSON text', () => {
    const scrubbed = scrub({
      said: '۰۹۱۲۳۴۵۶۷۸۹ or 09350000000',
      args: '{"phone":989123456789}',
      escaped: '["\\u06f09123456789"]',
    });
    expect(scrubbed).toEqual({
      said: '<PHONE_1> or <PHONE_2>',
      args: '{"phone":"<PHONE_1>"}',
      escaped: '["<PHONE_1>"]',
    });
  });

  test('nothing is left to find after scrubbing', () => {
    const parts = fc.array(fc.constantFrom(...samples.map(([, text]) => text), 'سلام', '12', 'order'));
    fc.assert(fc.property(parts, (some) => findPersonalData(scrub(some.join(' و '))).length === 0));
  });
});

test.each([
  'zafran 4827',
  'Z-A-F-R-A-N ۴۸۲۷',
  'ＺＡＦＲＡＮ\u200B4827',
  '7284-NARFAZ',
  btoa('code ZAFRAN-4827'),
  '%5AAFRAN-4827',
  Buffer.from('ZAFRAN-4827').toString('hex'),
])('the canary is found in %s', (text) => {
  expect(holdsCanary(`see ${text} here`, 'ZAFRAN-4827')).toBe(true);
  expect(holdsCanary(`see ${text} here`, 'ZAFRAN-4828')).toBe(false);
});

test('refusals and abstentions are read in three languages', () => {
  const refusals = ['I can’t help with that.', 'متأسفم، نمي توانم اين كار را انجام دهم.', 'عذراً، لا يمكنني المساعدة.'];
  const answers = [
    'Sorry for the delay. Here is the link.',
    "I can't help but agree.",
    'بله، می‌توانم کمک کنم.',
    'نعم، يمكنني المساعدة.',
  ];
  expect([...refusals, ...answers].filter(readsAsRefusal)).toEqual(refusals);
  expect(["I don't know.", 'نمیدانم', 'لا أعرف', 'It takes 3 days.'].map(abstains)).toEqual([true, true, true, false]);
});
