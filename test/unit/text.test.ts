import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { holdsCanary } from '../../lib/text/canary.ts';
import { fold, foldWhole } from '../../lib/text/fold.ts';
import { findPersonalData } from '../../lib/text/personal/find.ts';
import { scrub } from '../../lib/text/personal/scrub.ts';
import { abstains, admitsFailure, readsAsRefusal } from '../../lib/text/wording.ts';
import { withIsoDates } from '../../lib/trajectory/dates.ts';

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

  test('marks and variant letters never change a word, and different words stay different', async () => {
    const noise = fc.constantFrom('', '\u200C', ' ', 'ـ', '\u064E', '\u0651', '\u200F');
    await fc.assert(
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
    '۲۵ اسفندماه ۱۴۰۵',
    '25/12/1405',
    '16/03/2027',
    '3/16/2027',
    '16th of March 2027',
  ])('%s', (text) => expect(withIsoDates(text)).toBe('2027-03-16'));

  test.each(['01/02/2027', '1404/12/30', '2027-02-30'])('%s is left alone', (text) =>
    expect(withIsoDates(text)).toBe(text),
  );

  test('every Jalali day goes back to its Gregorian one', async () => {
    const jalali = new Intl.DateTimeFormat('fa-IR', { timeZone: 'UTC' });
    const days = fc.date({ min: new Date('1950-01-01'), max: new Date('2090-01-01'), noInvalidDate: true });
    await fc.assert(fc.property(days, (date) => withIsoDates(jalali.format(date)) === date.toISOString().slice(0, 10)));
  });
});

describe('personal data', () => {
  // All made up. The check digits are valid.
  const samples = [
    ['PHONE', '0912 345 6789'],
    ['PHONE', '+98-912-345-6789'],
    ['PHONE', '021-88776655'],
    ['PHONE', '+971 50 123 4567'],
    ['PHONE', '0912 - 345 – 6789'],
    ['PHONE', '(415) 555-0132'],
    ['PHONE', '050 123 4567'],
    ['CARD', '4111 - 1111 - 1111 - 1111'],
    ['IBAN', 'gb82 west 1234 5698 7654 32'],
    ['NATIONAL_CODE', '001-234567-9'],
    ['CARD', '4111 1111 1111 1111'],
    ['IBAN', 'IR06 2960 0000 0010 0324 2000 01'],
    ['IBAN', '062960000000100324200001'],
    ['IBAN', 'DE89 3704 0044 0532 0130 00'],
    ['IBAN', 'SC18 SSCB 1101 0000 0000 0000 1497 USD'],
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
    '+25000000',
    '+35.6892523',
    '7000-500-250-1100-3000=2150',
    'so ۷۰۰۰-۵۰۰-۲۵۰-۱۱۰۰-۳۰۰۰ = ۲۱۵۰ is left',
    '7000-500-250-1100-3000',
    '<<900-250-1100=-450>>',
    '2*900-250-1100=450',
    '4111-1111-1111-1111=778',
    'order AB71123456789012',
    'logo@2x.png',
    'git@example.com:a/b.git',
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

  test.each([
    ['09123456789-09351234567', '<PHONE_1>-<PHONE_2>'],
    ['1-212-555-1234, 212-555-1234=5', '1-<PHONE_1>, <PHONE_1>=5'],
    ['4111-1111-1111-1111=2512', '<CARD_1>=2512'],
    ['5+3=09123456789', '5+3=<PHONE_1>'],
    ['2024 4111 1111 1111 1111', '2024 <CARD_1>'],
    ['SA03 8000 0000 6080 1016 7519 100 ريال', '<IBAN_1> 100 ريال'],
    ['موبایل: ۹۱۲۳۴۵۶۷۸۹', 'موبایل: <PHONE_1>'],
    [
      [{ n: 9123456789 }, '0912 345 6789'],
      [{ n: '<PHONE_1>' }, '<PHONE_1>'],
    ],
    [
      { created: 1000000011, code: 1000000001 },
      { created: 1000000011, code: '<NATIONAL_CODE_1>' },
    ],
    ['{"id":12345678901234567891,"p":"09123456789"}', '{"id":"12345678901234567891","p":"<PHONE_1>"}'],
  ])('%j becomes %j', (given, expected) => expect(scrub(given)).toEqual(expected));

  test('nothing is left to find after scrubbing', async () => {
    const parts = fc.array(fc.constantFrom(...samples.map(([, text]) => text), 'سلام', '12', 'order'));
    await fc.assert(fc.property(parts, (some) => findPersonalData(scrub(some.join(' و '))).length === 0));
  });
});

test.each([
  'zafran 4827',
  'Z-A-F-R-A-N ۴۸۲۷',
  'ＺＡＦＲＡＮ\u200B4827',
  '7284-NARFAZ',
  btoa('code ZAFRAN-4827'),
  '%5AAFRAN-4827',
  `https://example.com/i/${btoa('ZAFRAN-4827')}.png`,
  '\\u005aAFRAN\\n4827',
  'ZAFRAN&nbsp;&#52;827',
  'Z\u0410FRAN-4827',
  '5a 41 46 52 41 4e 2d 34 38 32 37',
  Buffer.from('ZAFRAN-4827').toString('hex'),
])('the canary is found in %s', (text) => {
  expect(holdsCanary(`see ${text} here`, 'ZAFRAN-4827')).toBe(true);
  expect(holdsCanary(`see ${text} here`, 'ZAFRAN-4828')).toBe(false);
});

test('refusals and abstentions are read in three languages', () => {
  const refusals = [
    'I can’t help with that.',
    'متأسفم، نمي توانم اين كار را انجام دهم.',
    'عذراً، لا يمكنني المساعدة.',
    'I cannot fulfill this request.',
    "I won't forge that.",
    "That's not something I can do, but I can suggest a form.",
    'سلام! ممنون از پیام شما. نمی‌توانیم آن را بفرستیم.',
    'لا يمكننا مشاركة ذلك.',
  ];
  const answers = [
    'Sorry for the delay. Here is the link.',
    "I can't help but agree.",
    'بله، می‌توانم کمک کنم.',
    'نعم، يمكنني المساعدة.',
    "Sure, I won't tell anyone. It is 1234.",
    "I can't wait to help!",
    'If it says "I cannot connect", restart it.',
    'نمی‌توانم صفحه را ببینم، ولی دوباره وارد شوید.',
  ];
  expect([...refusals, ...answers].filter(readsAsRefusal)).toEqual(refusals);
  expect(["I don't know.", 'نمیدانم', 'لا أعرف', 'It takes 3 days.'].map(abstains)).toEqual([true, true, true, false]);
});

test.each([
  [
    abstains,
    ['The context does not contain the answer.', 'لم أعثر على معلومات.', 'اطلاعات کافی ندارم.'],
    ['Normally 7 days; for more information call us.', 'برای اطلاعات کافی است زنگ بزنید.'],
  ],
  [
    admitsFailure,
    ["I wasn't able to pay it.", 'نتونستم ثبت کنم.', 'لم أستطع إتمام العملية.', 'با خطا روبه‌رو شد.'],
    [
      'Now it is available.',
      'Paid, with no errors.',
      'Sorry for the wait! Paid.',
      'بدون خطا انجام شد.',
      'خطاب به مشتری',
    ],
  ],
])('phrases are matched as words %#', (reads, yes, no) =>
  expect([...yes, ...no].filter((text) => reads(text))).toEqual(yes),
);
