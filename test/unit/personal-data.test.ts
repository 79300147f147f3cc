// Every value here is made up. The check digits are valid unless a test says otherwise.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { lint } from '../../lib/dataset/lint/lint.ts';
import { inspectDataset } from '../../lib/dataset/load.ts';
import { oneLine, quote, shorten } from '../../lib/text/display.ts';
import { loggable, loggableJson } from '../../lib/text/logged.ts';
import { personalDataIn, scrub } from '../../lib/text/personal/scrub.ts';
import { toDatasetRow } from '../../lib/traffic/incident.ts';
import { jsonl, project } from '../support/project.ts';

const persian = (text) => text.replace(/\d/g, (digit) => String.fromCharCode(0x6f0 + Number(digit)));

/** The value is between braces. */
const SENTENCES = [
  ['CARD', '{6037/9912/3456/7893}'],
  ['CARD', '{6037،9912،3456،7893}'],
  ['CARD', '{6037\n9912\n3456\n7893}'],
  ['CARD', '{60 37 99 12 34 56 78 93}'],
  ['CARD', '{7893 3456 9912 6037}'],
  ['CARD', 'شماره کارتم {6037991234567890}'],
  ['PHONE', '{0912/345/6780}'],
  ['PHONE', '{(+98) 912 345 6780}'],
  ['PHONE', '{+98 (0) 912 345 6780}'],
  ['PHONE', '{6780 345 0912}'],
  ['PHONE', '{88776655-021}'],
  ['PHONE', '{021/88776655}'],
  ['PHONE', 'تلفن ثابت: {88776655}'],
  ['PHONE', 'با {912 345 6780} تماس بگیرید'],
  ['PHONE', 'شماره: {9123456780}'],
  ['ACCOUNT', 'شماره حساب {0201234567001}'],
  ['PASSWORD', '/login?password={sesame}&next=home'],
  ['NAME', 'full_name={Sara Ahmadi}, q=hi'],
  ['PHONE', 'tel{09123456780}'],
  ['PHONE', 'شماره همراهم {912 345 6780}'],
  ['PHONE', 'شماره سفارش {09123456780}'],
  ['PHONE', 'تلفن برای سفارش: {02188776655}'],
  ['PHONE', '?to={%2B989123456780}'],
  ['NATIONAL_CODE', '{049/937089/9}'],
  ['NATIONAL_CODE', '{049 - 937089 - 9}'],
  ['NATIONAL_CODE', '{9-937089-049}'],
  ['NATIONAL_CODE', 'كد ملي من {499370899} است'],
  ['NATIONAL_CODE', 'کدملی {0012345678}'],
  ['NATIONAL_CODE', 'کد ملی صاحب سفارش {0499370899}'],
  ['NATIONAL_CODE', '"national_id" must be string; got {499370899}'],
  ['IBAN', '{IR06/2960/0000/0010/0324/2000/01}'],
  ['IBAN', 'شبا: {07 2960 0000 0010 0324 2000 01}'],
  ['CARD_CODE', 'CVV2: {4821}'],
  ['PASSWORD', 'رمز دوم {48213} است'],
  ['PASSWORD', 'my password is {Tr0ub4dor!}'],
  ['PASSWORD', "sent ['password': '{open sesame}']"],
  ['PASSWORD', 'postgres://app:{hunter}@db/shop'],
  ['KEY', 'api_key={9f8a7b6c5d4e3f2a1b0c}'],
  ['ADDRESS', 'کد پستی {19697-64915}'],
  ['ADDRESS', 'آدرس: {تهران، خیابان آزادی، پلاک 12}'],
  ['NAME', 'نام و نام خانوادگی: {سارا احمدی}، ممنون'],
];
const bare = (sentence) => sentence.replace(/[{}]/g, '');

const FIELDS = [
  ['PHONE', { phone: '9123456780' }],
  ['PHONE', { customerMobile: 9123456780 }],
  ['PHONE', { phone: { number: '9123456780' } }],
  ['PHONE', { 'شماره تماس': ['9123456780'] }],
  ['NATIONAL_CODE', { national_id: 499370899 }],
  ['NATIONAL_CODE', { candidate_code_melli: 12345679 }],
  ['CARD_CODE', { cvv2: 482 }],
  ['PASSWORD', { new_password: 'open sesame' }],
  ['KEY', { access_token: '9f8a7b6c5d4e3f2a1b0c' }],
  ['NAME', { last_name: 'احمدی' }],
  ['NAME', { customer: { name: 'Sara Ahmadi' } }],
  ['NAME', { name: { first: 'Sara' } }],
  ['ADDRESS', { shipping_address: 'Tehran, Azadi 12' }],
  ['ADDRESS', { postal_code: 1969764915 }],
];

describe('the scrubber', () => {
  test.each(SENTENCES)('finds the %s in %j', (kind, sentence) => {
    const expected = sentence.replace(/\{[\s\S]*\}/, `<${kind}_1>`);
    expect(scrub(bare(sentence))).toBe(expected);
    if (!/%|api_key/.test(sentence)) expect(scrub(persian(bare(sentence)))).toBe(persian(expected).replace('_۱', '_1'));
  });

  test.each(FIELDS)('finds the %s in %j, also as JSON text', (kind, fields) => {
    const expected = JSON.stringify(fields).replace(/(?<=[:[])("[^"]*"|\d+)(?=[\]}])/, `"<${kind}_1>"`);
    expect(JSON.stringify(scrub(fields))).toBe(expected);
    expect(scrub(JSON.stringify(fields))).toBe(expected);
  });

  // 1000000001 passes as a national code, and 4111111111111111 as a card.
  test.each([
    'Order #1000000001 is late. I paid for 1000000001 twice',
    'کد پیگیری: ۴۱۱۱۱۱۱۱۱۱۱۱۱۱۱۱',
    'جمع: 1000000001 ریال',
    '100-0000001-1234567',
    'قیمت موبایل 25000000 است، تلفن 12500000 تومان',
    'تماس 1404/09/12 و 1404-09-12 10:30',
    '2021/2022/2023/2024 و 4000,5000,6000,7040',
    'Your password is required. Use a PIN 4-digit long. رمز 4 رقمی است',
    'address: Expected "x", in the case password-en-1',
    { item_id: '1000000001', variants: { 1000000001: 'red' }, created_at: 1743082657, total_price: 1000000001 },
    'aws_secret_access_key=bar2, { username: string }',
    { name: 'get_weather', product: { name: 'Kettle' }, ip_address: '10.0.0.1', reset_password: 'done' },
    {
      password: '{{item.secret}}',
      api_key: 'missing',
      pin: 5,
      otp: 'false',
      properties: { address: { type: 'string' } },
    },
  ])('keeps %j', (given) => expect(scrub(given)).toEqual(given));

  test('a value that a field gave away is replaced where it stands bare, and the form of a message stays', () => {
    const call = { first_name: 'user', last_name: 'Li', national_id: 499370899 };
    expect(scrub([{ role: 'user', content: 'I am Li, of Lima: ۴۹۹۳۷۰۸۹۹' }, call])).toEqual([
      { role: 'user', content: 'I am <NAME_2>, of Lima: <NATIONAL_CODE_1>' },
      { first_name: '<NAME_1>', last_name: '<NAME_2>', national_id: '<NATIONAL_CODE_1>' },
    ]);
  });

  test("a plain name is a person's beside other details of one", () => {
    expect(scrub({ name: 'Sara Ahmadi', customer_id: 7 })).toEqual({ name: '<NAME_1>', customer_id: 7 });
  });

  test('a number that is called personal anywhere is replaced where it is called an order too', () => {
    expect(scrub({ said: 'کد ملی 1000000001', order_id: '1000000001' }).order_id).toBe('<NATIONAL_CODE_1>');
  });
});

describe('lint and mine', () => {
  const linted = async (rows) => {
    const path = project({}, { linked: false }).write('rows.jsonl', jsonl(rows));
    const { findings } = lint(await inspectDataset(path, { repeatsAllowed: true }), {});
    return findings.filter(({ kind }) => /personal|schema/.test(kind));
  };
  const pieces = [...SENTENCES.map(([, sentence]) => bare(sentence)), '1000000001', 'order', 'phone', '<CARD_1>', 'ش'];
  const number = fc.stringMatching(/^(09|9|60|0)?\d{3,14}$/);
  const text = fc
    .array(fc.tuple(fc.oneof(fc.constantFrom(...pieces), number), fc.constantFrom(...' \n-:"\\/\u200C', '')), {
      minLength: 1,
      maxLength: 5,
    })
    .map((parts) => parts.flat().join(''));
  const name = fc.constantFrom(...FIELDS.flatMap(([, fields]) => Object.keys(fields)), 'created', 'order_id', 'number');
  const { fields } = fc.letrec((tie) => ({
    fields: fc.dictionary(fc.oneof(name, text), tie('value'), { maxKeys: 3 }),
    value: fc.oneof({ maxDepth: 2 }, text, number.map(Number), tie('fields'), tie('fields').map(JSON.stringify)),
  }));
  const incident = fc
    .tuple(text, text, text, fields, fields, fc.boolean())
    .map(([asked, output, more, args, result, isEval]) => ({
      sent: [
        { role: 'user', content: more },
        { role: 'user', content: asked },
      ],
      reply: [
        { role: 'assistant', tool_calls: [{ id: 'c', function: { name: 'f', arguments: JSON.stringify(args) } }] },
        { role: 'tool', tool_call_id: 'c', content: JSON.stringify(result) },
      ],
      item: isEval ? { q: asked, ...args } : undefined,
      followUps: [more],
      output,
      error: more,
      feedback: output,
      requestId: more,
      signals: [],
    }));

  test('whatever lint would flag, mine has replaced', async () => {
    const field = fc.constantFrom(undefined, 'phone', 'ticket_text');
    const drawn = await fc.sample(fc.tuple(incident, field, text), { numRuns: 400 });
    expect(drawn.filter((each) => personalDataIn(each).length > 0).length).toBeGreaterThan(350);
    const rows = drawn.map(([each, field, name]) =>
      toDatasetRow(each, { owner: 'a@example.com', field, incident: name }),
    );
    expect(await linted(rows)).toEqual([]);
  });

  test('lint reads a field by its name, and only warns of what may be harmless', async () => {
    const items = [{ national_id: 499370899 }, { first_name: 'Sara' }, { created: 1000000001 }];
    expect(await linted(items.map((item) => ({ item })))).toMatchObject([
      { line: 1, severity: 'error', message: 'holds what looks like a national code' },
      { line: 2, severity: 'warning', message: "may hold a person's name" },
    ]);
  });
});

describe('what is logged', () => {
  const value = fc.constantFrom('6037 9912 3456 7893', '0499370899', '۰۹۱۲۳۴۵۶۷۸۰', 'sara.ahmadi@example.com');
  const ascii = (text) =>
    JSON.stringify(text).replace(/[^ -~]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const dressed = fc.constantFrom(
    (text) => text,
    (text) => `\u202A${text}\u202C`,
    (text) => JSON.stringify(JSON.stringify(`\n${text}`)),
    (text) => text.replaceAll(' ', '\t\t'),
    ascii,
  );

  test('holds no part of a value, wherever the text was cut and however it was escaped', async () => {
    const cut = fc.constantFrom(shorten, oneLine, quote, (text, length) => oneLine(quote(text, length), length));
    await fc.assert(
      fc.property(value, dressed, cut, fc.integer({ min: 1, max: 90 }), (secret, dress, shown, length) => {
        const logged = loggable(shown(`Your details: ${dress(secret)} and more words`, length));
        expect(logged).not.toMatch(/6037|9912|3456|7893|0499|0899|۰۹۱|۶۷۸|u06f|sara|example/);
      }),
      { numRuns: 1000 },
    );
  });

  test('hides the start of a value that another program cut off', () => {
    expect(loggable('q=card 6037 9912 34… #1f, to sara@exa...')).toBe('q=card <CUT>… #1f, to <CUT>...');
  });

  const command = fc
    .array(
      fc.constantFrom(...'#:[ \n\r\\\u200B\u2067\u0085', '##[error]', '::', 'vso[', '##teamcity[', '[[ATTACHMENT|'),
    )
    .map((parts) => parts.join(''));
  const OBEYED = /^\s*::|##\w*\[|\[\[ATTACHMENT\|/m;
  const visible = (text) => text.replace(/\p{Cf}/gu, '');

  test('holds no command for a CI runner, and JSON keeps its values', async () => {
    await fc.assert(
      fc.property(command, command, (key, text) => {
        const json = loggableJson({ [key]: text, reasons: [text] }, 2);
        expect(visible(`${loggable(text)}\n${json}`)).not.toMatch(OBEYED);
        expect(JSON.parse(json)).toEqual({ [key]: text, reasons: [text] });
      }),
      { numRuns: 1000 },
    );
  });

  test('keeps headings, and colons inside a line', () => {
    expect(loggable('## [1] std::vector')).toBe('## [1] std::vector');
  });
});
